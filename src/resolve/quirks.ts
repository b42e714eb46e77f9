import { nodeMajor, since } from '../host/version.js';

/** Where the resolvers of the supported Node versions disagree. */
export const quirks = {
  /** Manifests are read in C++, which checks less of their syntax, more of their types, and words errors its own way. */
  nativeManifests: nodeMajor >= 22,
  /** To `import`, a package's `main` is a path. Before, it was a relative URL. */
  mainIsPath: nodeMajor >= 22,
  /** An `imports` key may begin with `#/`. */
  slashImports: since([24, 14], [25, 4]),
  /** An import that ends in `/` is refused as a folder without a look at the disk. */
  slashMeansFolder: nodeMajor < 23 || since([24, 13]),
} as const;
