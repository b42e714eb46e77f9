export { Resolver } from '../../resolve/resolver.js';
