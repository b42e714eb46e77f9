import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { WRAPPER_LINES } from '../../compile/commonjs.js';
import type { CreateScript } from '../../runtime/scripts.js';
import { compileMapsWithin } from '../../runtime/source-maps.js';
import { Coverage } from './coverage.js';

const NodeScript = Script;
const { NODE_V8_COVERAGE } = process.env;
const coverage = NODE_V8_COVERAGE ? new Coverage(NODE_V8_COVERAGE) : undefined;

/** V8's own cache would keep each version of an edited file, and of its source map. */
function uncached<T>(compile: () => T): T {
  setFlagsFromString('--no-compilation-cache');
  try {
    return compile();
  } finally {
    setFlagsFromString('--compilation-cache');
  }
}

compileMapsWithin(uncached);

/** A registry's script has no way to Node's loader, so an `import()` that escapes rewriting is refused. */
export const createScript: CreateScript = (text, filename) => {
  coverage?.note(filename, text);
  return uncached(() => new NodeScript(text, { filename, lineOffset: -WRAPPER_LINES }));
};
