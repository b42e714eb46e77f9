export {
  createResolver,
  type FileSystem,
  type ModuleResolver,
  type PathOrUrl,
  type ResolverOptions,
} from './resolver.js';
