export { addonFor } from '../pack/bindings.js';
