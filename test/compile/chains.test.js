import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hasLongChain } from '../../build/compile/chains.js';
import { behavesAsNode } from '../support/oracle.js';

for (const [operand, operator] of [
  ["'a;'", '+'],
  ['a', '||'],
]) {
  behavesAsNode(
    `an ES module with a chain of 100,000 ${operator} runs`,
    {
      'main.mjs': `const a = ''; export const all = ${Array(100_000).fill(operand).join(operator)}; console.log(all.length);`,
    },
    { args: ['main.mjs'] },
  );
}

test('as many operators in separate statements, texts or comments are no chain', () => {
  assert.equal(hasLongChain('a = b + c;\n'.repeat(100_000)), false);
  assert.equal(hasLongChain(`const text = "${'a+'.repeat(100_000)}";`), false);
  assert.equal(hasLongChain(`/**${'\n * a - b'.repeat(100_000)} */`), false);
});
