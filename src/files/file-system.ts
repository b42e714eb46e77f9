export interface EntryType {
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

/** The part of `node:fs` that resolution needs. `memfs` and the like have it too. */
export interface FileSystem {
  lstatSync(path: string, options: { throwIfNoEntry: false }): EntryType | undefined;
  readdirSync(path: string, options: { withFileTypes: true }): (EntryType & { name: string })[];
  readFileSync(path: string, encoding: 'utf8'): string;
  readlinkSync(path: string): string;
}
