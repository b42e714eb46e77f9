// Bundled apart, and loaded only when a TypeScript file asks: it would add a fifth to the time of every answer.
export { tsconfigFor } from '../../resolve/tsconfig.js';
export { resolveTypeScript } from '../../resolve/typescript.js';
