const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);

export const nodeMajor: number = major;

/**
 * Whether this Node has a change that arrived in the given releases: the last one for its line and all later lines,
 * the others for their own line alone. `since([20, 19], [22, 12], [23, 0])` is false on 21 and on 22.11.
 */
export function since(...releases: readonly (readonly [major: number, minor: number])[]): boolean {
  return releases.some(
    ([line, first], index) => (major === line && minor >= first) || (index === releases.length - 1 && major > line),
  );
}
