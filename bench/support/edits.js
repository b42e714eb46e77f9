import { readFileSync, rmSync, writeFileSync } from 'node:fs';

let edits = 0;
const copies = new Set();
process.on('exit', () => {
  for (const copy of copies) rmSync(copy);
});

/** A `before` step that gives the file a statement that it has never had. */
export function editing(file) {
  const source = readFileSync(file, 'utf8');
  return () => writeFileSync(file, `${source}\nvoid ${++edits};\n`);
}

/** A copy beside a file of the checkout, which resolves the same packages and is safe to edit. */
export function editableCopy(file) {
  const copy = file.replace(/\.\w+$/, '.edited$&');
  writeFileSync(copy, readFileSync(file));
  copies.add(copy);
  return copy;
}
