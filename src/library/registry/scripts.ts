import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { WRAPPER_LINES } from '../../compile/commonjs.js';
import type { CreateScript } from '../../runtime/scripts.js';
import { Coverage } from './coverage.js';

const NodeScript = Script;
const { NODE_V8_COVERAGE } = process.env;
const coverage = NODE_V8_COVERAGE ? new Coverage(NODE_V8_COVERAGE) : undefined;

/**
 * A registry's script has no way to Node's loader, so an `import()` that escapes rewriting is refused. It also stays
 * out of V8's own cache, which would keep each version of an edited file.
 */
export const createScript: CreateScript = (text, filename) => {
  coverage?.note(filename, text);
  setFlagsFromString('--no-compilation-cache');
  try {
    return new NodeScript(text, { filename, lineOffset: -WRAPPER_LINES });
  } finally {
    setFlagsFromString('--compilation-cache');
  }
};
