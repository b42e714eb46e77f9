import { Archive } from '../../build/files/archive.js';
import { writeArchive } from '../../build/files/archive-writer.js';

/** Archive items from a tree like a project's: a string or Buffer is a file, `{ link }` a symlink, `{}` a folder. */
export const itemsOf = (tree, prefix = '') =>
  Object.entries(tree).map(([name, content]) => {
    const path = prefix + name;
    if (typeof content === 'string' || Buffer.isBuffer(content))
      return { path, kind: 'file', executable: name.endsWith('.sh'), read: () => Buffer.from(content) };
    return content.link ? { path, kind: 'link', read: () => Buffer.from(content.link) } : { path, kind: 'directory' };
  });

export const DAMAGED = new Error('damaged');

export async function archiveBytes(items) {
  const { contents, chunks } = await writeArchive(items, 4);
  return { contents, bytes: Buffer.concat(chunks) };
}

/** Opens an archive in memory. `reads` gets the start of each block that is read. */
export function openArchive({ contents, bytes }, reads = []) {
  const read = (start, length) => reads.push(start) && bytes.subarray(start, start + length);
  const damaged = () => {
    throw DAMAGED;
  };
  return new Archive({ read, damaged }, contents);
}
