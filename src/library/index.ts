export { type Mock, mockFactory, type Real, virtualMock } from './mock.js';
export { createRegistry, type Hot, type Registry, type RegistryOptions, type Reload } from './registry.js';
export {
  createResolver,
  type FileSystem,
  type ModuleResolver,
  type PathOrUrl,
  type ResolverOptions,
} from './resolver.js';
