/** Runs `action` without the deprecation warnings that would blame the program for what the pack does. */
export function quietly<T>(action: () => T): T {
  if (process.noDeprecation) return action();
  process.noDeprecation = true;
  try {
    return action();
  } finally {
    Reflect.deleteProperty(process, 'noDeprecation');
  }
}
