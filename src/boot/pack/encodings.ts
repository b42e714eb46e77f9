export type Options = string | { encoding?: string | null } | null | undefined;

const encodingOf = (options: Options): string | null | undefined =>
  typeof options === 'string' ? options : options?.encoding;

/** A file's content, which is a Buffer unless the options say otherwise. */
export function encodeContent(bytes: Buffer, options: Options): string | Buffer {
  const encoding = encodingOf(options);
  return encoding ? bytes.toString(encoding as BufferEncoding) : Buffer.from(bytes);
}

/** A name or a path, which is a string unless the options say otherwise. */
export function encodeName(name: string, options: Options): string | Buffer {
  const encoding = encodingOf(options);
  if (!encoding) return name;
  return encoding === 'buffer' ? Buffer.from(name) : Buffer.from(name).toString(encoding as BufferEncoding);
}
