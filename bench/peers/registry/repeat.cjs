/** The median time of `load` once it has run twice. Every run must give a new module with the same keys. */
module.exports = function repeat(load) {
  const times = [];
  let last = load();
  for (let run = 0; run <= Number(process.env.ROUNDS); run++) {
    const started = performance.now();
    const loaded = load();
    times.push(performance.now() - started);
    if (loaded === last || `${Object.keys(loaded)}` !== `${Object.keys(last)}`)
      throw new Error('It was not loaded again');
    last = loaded;
  }
  const sorted = times.slice(1).sort((a, b) => a - b);
  return { ms: sorted[sorted.length >> 1], keys: Object.keys(last).length };
};
