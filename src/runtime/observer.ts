/** Told what the loader does, for `corelode profile`. Spans nest. */
export interface Observer {
  /** `id` is the identifier when locating, and otherwise a file name, a URL or `node:name`. */
  enter(phase: 'locate' | 'compile' | 'execute', id: string, importer: string | undefined): void;
  leave(): void;
  /** A request has led to a module, loaded already or not. */
  edge(importer: string | undefined, id: string): void;
}

export let observer: Observer | undefined;

export function observe(next: Observer | undefined): void {
  observer = next;
}

/** Runs `work`, inside a span if anyone is watching. */
export function during<T>(
  phase: Parameters<Observer['enter']>[0],
  id: string,
  importer: string | undefined,
  work: () => T,
): T {
  const watcher = observer;
  watcher?.enter(phase, id, importer);
  try {
    return work();
  } finally {
    watcher?.leave();
  }
}
