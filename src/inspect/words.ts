/** "1 file", "1,200 files". Written by hand because the first use of `Intl` takes longer than all of `why`. */
export function count(number: number, singular: string, plural = `${singular}s`): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${number === 1 ? singular : plural}`;
}

/** Milliseconds, with a decimal only where it says something. */
export function figure(milliseconds: number): string {
  return milliseconds.toFixed(milliseconds < 99.95 ? 1 : 0);
}

export function duration(milliseconds: number): string {
  return `${figure(milliseconds)} ms`;
}

/** "a, b, c and 4 more". */
export function list(items: readonly string[], most = 8): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** One word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w@+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
