// Offsets and constants are those of the ELF-64 object file format.
const HEADER = { programHeadersAt: 32, programHeaderCount: 56 };
const SEGMENT = { type: 0, flags: 4, offset: 8, address: 16, physical: 24, fileSize: 32, memorySize: 40, align: 48 };
const SEGMENT_SIZE = 56;
const PT_LOAD = 1;
const PT_NOTE = 4;
const PT_PHDR = 6;
const READABLE = 4;
const LARGEST_PAGE = 0x10000;

/** Whether this is a 64-bit, little-endian ELF file. */
export function isElf(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, 6) === '\x7fELF\x02\x01';
}

/**
 * The parts of `elf` with one more note, which is where Node looks for a single executable's script. The note needs
 * two more program headers, so their table moves to a new segment at the end with it. `elf`'s header is changed.
 */
export function withNote(elf: Buffer, name: string, content: Buffer): { parts: Buffer[]; noteAt: number } {
  const tableAt = Number(elf.readBigUInt64LE(HEADER.programHeadersAt));
  const segments: Buffer[] = Array.from({ length: elf.readUInt16LE(HEADER.programHeaderCount) }, (_, index) =>
    Buffer.from(elf.subarray(tableAt + index * SEGMENT_SIZE, tableAt + (index + 1) * SEGMENT_SIZE)),
  );
  const typeOf = (segment: Buffer): number => segment.readUInt32LE(SEGMENT.type);
  const field = (segment: Buffer, at: number): number => Number(segment.readBigUInt64LE(at));
  const loads = segments.filter((segment) => typeOf(segment) === PT_LOAD);

  // Linux before 5.18 finds the table by taking its address to be as far from its offset as the first segment's is.
  const shift = field(loads[0] as Buffer, SEGMENT.address) - field(loads[0] as Buffer, SEGMENT.offset);
  const memoryEnd = Math.max(...loads.map((load) => field(load, SEGMENT.address) + field(load, SEGMENT.memorySize)));
  const start = roundUp(Math.max(elf.length, memoryEnd - shift), LARGEST_PAGE);
  const describe = (type: number, offset: number, size: number, align: number): Buffer => {
    const segment = Buffer.alloc(SEGMENT_SIZE);
    segment.writeUInt32LE(type, SEGMENT.type);
    segment.writeUInt32LE(READABLE, SEGMENT.flags);
    for (const [index, value] of [offset, offset + shift, offset + shift, size, size, align].entries()) {
      segment.writeBigUInt64LE(BigInt(value), SEGMENT.offset + index * 8);
    }
    return segment;
  };

  const noteHead = Buffer.alloc(12 + roundUp(name.length + 1, 4));
  noteHead.writeUInt32LE(name.length + 1, 0);
  noteHead.writeUInt32LE(content.length, 4);
  noteHead.write(name, 12);
  const noteSize = noteHead.length + roundUp(content.length, 4);
  const tableSize = (segments.length + 2) * SEGMENT_SIZE;
  const table = segments.map((segment) =>
    typeOf(segment) === PT_PHDR ? describe(PT_PHDR, start, tableSize, 8) : segment,
  );
  // Loadable segments have to be listed in the order of their addresses.
  table.splice(
    table.indexOf(loads.at(-1) as Buffer) + 1,
    0,
    describe(PT_LOAD, start, tableSize + noteSize, LARGEST_PAGE),
  );
  table.push(describe(PT_NOTE, start + tableSize, noteSize, 4));

  elf.writeBigUInt64LE(BigInt(start), HEADER.programHeadersAt);
  elf.writeUInt16LE(table.length, HEADER.programHeaderCount);
  const padding = Buffer.alloc(noteSize - noteHead.length - content.length);
  return {
    parts: [elf, Buffer.concat([Buffer.alloc(start - elf.length), ...table, noteHead]), content, padding],
    noteAt: start + tableSize + noteHead.length,
  };
}

function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit) * unit;
}
