const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
};

export type Paint = Record<keyof typeof CODES, (text: string) => string>;

/** Colours for text bound for `stream`: none in a pipe or under `NO_COLOR`, unless `FORCE_COLOR` asks for them. */
export function paint(stream: { isTTY?: boolean }): Paint {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  const on =
    FORCE_COLOR === undefined ? stream.isTTY && !NO_COLOR && TERM !== 'dumb' : !['0', 'false'].includes(FORCE_COLOR);
  const entries = Object.entries(CODES).map(([name, [open, close]]) => [
    name,
    (text: string) => (on && text !== '' ? `\x1b[${open}m${text}\x1b[${close}m` : text),
  ]);
  return Object.fromEntries(entries);
}

/** A name from the user's files, with the characters that a terminal would act on written as escapes. */
export function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
  return text.replace(/[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** Cuts the start off `text` to fit `width`, since the end of a path says most. */
export function fit(text: string, width: number): string {
  return text.length <= width ? text : `…${text.slice(text.length - width + 1)}`;
}
