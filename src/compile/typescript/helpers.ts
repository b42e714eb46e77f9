// Functions that generated code calls. Those that a file uses are declared at its end, where they move no position,
// and since declarations are hoisted they work even before the file has run.
import decorate from '@oxc-project/runtime/helpers/esm/decorate';
import decorateMetadata from '@oxc-project/runtime/helpers/esm/decorateMetadata';
import decorateParam from '@oxc-project/runtime/helpers/esm/decorateParam';
import usingCtx from '@oxc-project/runtime/helpers/esm/usingCtx';
import { DECORATION } from './decoration.js';

/** Each is a function's text from its parameters on. */
const HELPERS = {
  decorate: afterName(decorate),
  decorateMetadata: afterName(decorateMetadata),
  decorateParam: afterName(decorateParam),
  usingCtx: afterName(usingCtx),
  decoration: DECORATION,
  importDefault: '(from) { return from?.__esModule ? from : { default: from }; }',
  importAll: `(from, callable) {
  if (from?.__esModule || from?.[Symbol.toStringTag] === 'Module' || (callable && typeof from === 'function')) return from;
  const all = Object.create(Object(from) === from ? Object.getPrototypeOf(from) : null);
  for (const key of Object(from) === from ? Object.getOwnPropertyNames(from) : []) {
    const enumerable = Object.prototype.propertyIsEnumerable.call(from, key);
    if (key !== 'default') Object.defineProperty(all, key, { enumerable, get: () => from[key] });
  }
  return Object.defineProperty(all, 'default', { enumerable: true, value: from });
}`,
  // In a cycle, an export that is not yet set reads as undefined, as in tsc's output. A test may still replace it.
  exportLive: `(to, key, read) {
  const get = () => { try { return read(); } catch {} };
  const set = (value) => Object.defineProperty(to, key, { value, writable: true });
  Object.defineProperty(to, key, { enumerable: true, configurable: true, get, set });
}`,
  exportStar: `(from, to) {
  for (const key of Object.keys(from ?? {})) {
    if (key === 'default' || key === '__esModule' || Object.hasOwn(to, key)) continue;
    const set = (value) => Object.defineProperty(to, key, { value, writable: true });
    Object.defineProperty(to, key, { enumerable: true, configurable: true, get: () => from[key], set });
  }
}`,
  importMeta: `() {
  const { pathToFileURL } = require('node:url');
  const url = pathToFileURL(__filename).href;
  const resolve = (specifier) => {
    if (/^\\.{0,2}\\//.test(specifier) || URL.canParse(specifier)) return new URL(specifier, url).href;
    const found = require.resolve(specifier);
    return found === specifier ? 'node:' + found : pathToFileURL(found).href;
  };
  return { __proto__: null, dirname: __dirname, filename: __filename, main: require.main === module, resolve, url };
}`,
} as const;

export type HelperName = keyof typeof HELPERS;

function afterName(helper: unknown): string {
  return String(helper).replace(/^[^(]*/, '');
}

/** Names for generated variables and helpers that nothing in the file has. */
export class Names {
  readonly #taken: Set<string>;
  readonly #counts = new Map<string, number>();
  readonly #helpers = new Map<HelperName, string>();

  constructor(code: string) {
    this.#taken = new Set(code.match(/(?<![\w$])_[\w$]*/g));
  }

  fresh(hint: string): string {
    const stem = `_${hint.replace(/[^\w$]/g, '_')}`;
    let name = stem;
    let count = this.#counts.get(stem) ?? 1;
    while (this.#taken.has(name)) name = stem + ++count;
    this.#counts.set(stem, count);
    this.#taken.add(name);
    return name;
  }

  helper(helper: HelperName): string {
    if (!Object.hasOwn(HELPERS, helper)) throw new Error(`oxc-transform asked for an unknown helper, ${helper}`);
    const name = this.#helpers.get(helper) ?? this.fresh(`_${helper}`);
    this.#helpers.set(helper, name);
    return name;
  }

  declarations(): string {
    return [...this.#helpers].map(([helper, name]) => `\nfunction ${name}${HELPERS[helper]}`).join('');
  }
}
