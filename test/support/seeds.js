const scale = Number(process.env.CORELODE_FAULT_RUNS ?? 1);

/** The seed of every random test. CORELODE_FAULT_SEED changes it. */
export const seed = Number(process.env.CORELODE_FAULT_SEED ?? 1);

/** How many times to try: the quick figure, multiplied by CORELODE_FAULT_RUNS. */
export const runs = (quick) => Math.max(1, Math.round(quick * scale));

/** One source of random choices for each run of a test. Its `label` says how to repeat the run. */
export const randomRuns = (quick) => Array.from({ length: runs(quick) }, (_, run) => randomSource(run));

function randomSource(run) {
  let state = Math.imul(seed, 0x9e3779b1) ^ Math.imul(run + 1, 0x85ebca6b);
  // A counter put through MurmurHash3's finalizer.
  const fraction = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    label: `run ${run} of CORELODE_FAULT_SEED=${seed}`,
    below,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[below(items.length)],
    shuffled: (items) =>
      items
        .map((item) => [fraction(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
