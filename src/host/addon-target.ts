// What an addon's bytes tell of what it was built for.

const ELF_MACHINES: Record<number, string> = {
  3: 'ia32',
  21: 'ppc64',
  22: 's390x',
  40: 'arm',
  62: 'x64',
  183: 'arm64',
  243: 'riscv64',
  258: 'loong64',
};
const MACH_MACHINES: Record<number, string> = { 16777223: 'x64', 16777228: 'arm64' };
const PE_MACHINES: Record<number, string> = { 332: 'ia32', 34404: 'x64', 43620: 'arm64' };

/** Such as `darwin arm64`, if that is not where this process runs. */
export function foreignPlatformOf(bytes: Buffer): string | undefined {
  const target = targetOf(bytes);
  const system = process.platform === 'darwin' || process.platform === 'win32' ? process.platform : 'linux';
  if (target === undefined || (target.system === system && (target.arch ?? process.arch) === process.arch))
    return undefined;
  return `${target.system} ${target.arch ?? ''}`.trim();
}

/** An addon that does not use Node-API may name its ABI in the symbol that Node looks for. */
export function abiOf(bytes: Buffer): string | undefined {
  const symbol = bytes.indexOf('node_register_module_v');
  return symbol === -1 ? undefined : /^\D+(\d+)\0/.exec(bytes.toString('latin1', symbol, symbol + 30))?.[1];
}

/** From the header of an ELF, Mach-O or PE file. */
function targetOf(bytes: Buffer): { system: string; arch: string | undefined } | undefined {
  const header = Buffer.concat([bytes], 4096);
  const magic = header.readUInt32BE(0);
  if (magic === 0x7f454c46) {
    return { system: 'linux', arch: ELF_MACHINES[header[5] === 2 ? header.readUInt16BE(18) : header.readUInt16LE(18)] };
  }
  // The second is a universal binary, which holds several architectures.
  if (magic === 0xcffaedfe || magic === 0xcafebabe)
    return { system: 'darwin', arch: MACH_MACHINES[header.readUInt32LE(4)] };
  if (magic >>> 16 !== 0x4d5a) return undefined;
  return { system: 'win32', arch: PE_MACHINES[header.readUInt16LE(Math.min(header.readUInt32LE(60), 4090) + 4)] };
}
