import assert from 'node:assert/strict';
import { test } from 'node:test';
import { probeImportCalls } from '../../build/compile/import-calls.js';

// In each source, § marks an `import` that is a call.
const SOURCES = [
  `§import('a'); x = [...§import\n('b'), §import/* c */('c', {})]`,
  `#!/usr/bin/env node\nreturn §import('a')`,
  `a.import('a'); a?.import('a'); a.\n  import('a'); reimport('a'); §import('b')`,
  `class A { import(a) { return §import(a); } static async import() {} } ({ import() {} })`,
  `x = \`\nimport('a') \${§import('b')}\n\`; y = /import(a)/; z = "\\\nimport('a')"`,
  `/*\nimport('a')\nit's over */ §import('b')`,
  `/*\n// see above */ §import('b')`,
  `x = \`\n// text\` + §import('b')`,
  `class A {\n  *load() { yield §import('a'); }\n  * other (a) { yield §import(a); }\n}`,
  `/**\n * @type {import('a').A}\n */\n// import('a')\nx = "import('a')";`,
  `export default import('is no CommonJS');`,
  `new import('is not valid');`,
];

for (const marked of SOURCES) {
  test(`the import() calls are found in ${JSON.stringify(marked)}`, () => {
    const offsets = Array.from(marked.matchAll(/§/g), ({ index }, earlier) => index - earlier);
    assert.deepEqual(probeImportCalls(marked.replaceAll('§', '')), offsets);
  });
}

test('a large source with many calls is left to the parser', () => {
  assert.equal(probeImportCalls(`import('a');\n`.repeat(10_000)), undefined);
});
