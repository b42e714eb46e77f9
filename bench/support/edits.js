import { readFileSync, rmSync, writeFileSync } from 'node:fs';

let edits = 0;

/** A `before` step that gives the file a statement that it has never had. */
export function editing(file) {
  const source = readFileSync(file, 'utf8');
  return () => writeFileSync(file, `${source}\nvoid ${++edits};\n`);
}

/** A copy beside a file of the checkout, which resolves the same packages and is safe to edit. */
export function editableCopy(file) {
  const copy = file.replace(/\.\w+$/, '.edited$&');
  writeFileSync(copy, readFileSync(file));
  process.on('exit', () => rmSync(copy));
  return copy;
}
