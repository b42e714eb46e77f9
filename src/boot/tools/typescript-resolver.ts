export { resolveFrom } from './typescript-files.js';
