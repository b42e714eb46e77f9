import type { Kind } from '../files/files.js';

export type MapField = 'exports' | 'imports';

/** One thing that the resolver looked at, in the order it looked. Paths are absolute. */
export type Step =
  | { readonly step: 'core'; readonly name: string; readonly found: boolean }
  /** A folder searched for the identifier: `node_modules`, or a global folder. */
  | { readonly step: 'module-path'; readonly path: string; readonly found: boolean }
  /** A path tried as it stands, or with `extension` added (`path` then includes it). */
  | { readonly step: 'candidate'; readonly path: string; readonly kind: Kind; readonly extension?: string }
  /** A package.json, read as the scope that a file lies in or as the package being looked into. */
  | { readonly step: 'manifest'; readonly path: string; readonly found: boolean; readonly role: 'scope' | 'package' }
  | { readonly step: 'self'; readonly manifest: string; readonly name: string }
  | { readonly step: 'main'; readonly manifest: string; readonly main: string }
  /** `key` is the entry that `subpath` matched, if any, out of all the map's `keys`. */
  | {
      readonly step: 'entry';
      readonly manifest: string;
      readonly field: MapField;
      readonly subpath: string;
      readonly key: string | undefined;
      readonly keys: readonly string[];
    }
  | { readonly step: 'condition'; readonly name: string; readonly matched: boolean }
  /** A target as the manifest writes it. Null withholds the subpath. */
  | { readonly step: 'target'; readonly target: string | null }
  | { readonly step: 'real-path'; readonly path: string; readonly real: string };
