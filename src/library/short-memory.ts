const LIFETIME_MS = 1000;

/**
 * A watching test runner or an editor does not say which files changed. So what `create` made, with all that it
 * remembers, serves one burst of requests, and a failure is believed only from one that has just been made.
 */
export function withShortMemory<T>(create: () => T): <R>(use: (current: T) => R) => R {
  let current: T | undefined;
  let createdAt = 0;
  return (use) => {
    const now = Number(process.hrtime.bigint() / 1_000_000n);
    if (current === undefined || now - createdAt > LIFETIME_MS) {
      current = create();
      createdAt = now;
      return use(current);
    }
    try {
      return use(current);
    } catch {
      const fresh = create();
      const result = use(fresh);
      current = fresh;
      return result;
    }
  };
}
