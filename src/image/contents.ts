import type { Stamp } from '../files/files.js';
import { debug } from '../host/debug.js';
import { Content, digestOf, type SavedUnit, type Unit } from './content.js';
import type { Sightings } from './sightings.js';
import { MOST_IDLE_SAVES, type StringTable } from './strings.js';

type Vouch = readonly [size: number, modified: number, changed: number, inode: number];
type UnitRow = [key: string, position: number, length: number, checksum: number, codeLength: number, isWide: 0 | 1];
export type ContentRow = [name: number, idle: number, digest: string, vouch: Vouch | 0, note: unknown, ...UnitRow[]];

/**
 * A file's content is the one remembered if its stamp vouches for that, or else if its text has the same digest.
 * A stamp vouches only if it was already old when the text was read: file systems round times, by up to two seconds,
 * so an edit just after a read can leave the stamp as it was.
 */
interface Entry {
  readonly content: Content;
  vouch: Vouch | 0;
  idle: number;
}

const OLD_AFTER = 3000;
/** These start the name of a text that is not the file's own, but a hook's or a transform's. */
const GIVEN = '\0';
const MADE = '\x01';

export class Contents {
  readonly #rows = new Map<string, ContentRow>();
  readonly #entries = new Map<string, Entry>();
  readonly #sightings: Sightings;
  readonly #isSealed: (path: string) => boolean;
  readonly #changed: () => void;

  constructor(sightings: Sightings, isSealed: (path: string) => boolean, changed: () => void) {
    this.#sightings = sightings;
    this.#isSealed = isSealed;
    this.#changed = changed;
  }

  restore(rows: readonly ContentRow[], strings: readonly string[]): void {
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as ContentRow;
      this.#rows.set(strings[row[0]] as string, row);
    }
  }

  /** What the file holds at this moment. Throws as reading it would. */
  ofFile(path: string): Content {
    const known = this.#use(path);
    if (known !== undefined && this.#isSealed(path)) return known.content;
    const stamp = this.#sightings.stamp(path);
    if (known !== undefined && stamp !== undefined && vouches(known.vouch, stamp)) return known.content;
    // In this order, an edit during the read leaves a stamp that no longer matches.
    const vouch = stamp !== undefined && isOld(stamp) ? vouchOf(stamp) : 0;
    return this.#withText(path, known, this.#sightings.files.readText(path), vouch);
  }

  /** A text that a hook gave for the file. */
  ofText(path: string, text: string): Content {
    return this.#withText(GIVEN + path, this.#use(GIVEN + path), text, 0);
  }

  /** A text that `make` gives for the file, known by its digest so that it need not be made. */
  ofDigest(path: string, digest: string, make: () => string): Content {
    const known = this.#use(MADE + path);
    if (known?.content.digest === digest) return known.content.readBy(make);
    const content = new Content(digest, make);
    this.#entries.set(MADE + path, { content, vouch: 0, idle: 0 });
    this.#changed();
    return content;
  }

  /** Each unit is passed to `write`, which gives its place in the new image, or nothing to leave it out. */
  save(table: StringTable, write: (unit: Unit) => SavedUnit | undefined): ContentRow[] {
    for (const name of this.#rows.keys()) this.#entry(name);
    const rows: ContentRow[] = [];
    for (const [name, { content, vouch, idle }] of this.#entries) {
      if (content.isSpoilt || idle > MOST_IDLE_SAVES) continue;
      const row: ContentRow = [table.number(name), idle, content.digest, vouch, content.note];
      for (const unit of content.units) {
        const saved = write(unit);
        if (saved)
          row.push([unit.key, saved.position, saved.length, saved.checksum, saved.codeLength, saved.isWide ? 1 : 0]);
      }
      rows.push(row);
    }
    return rows;
  }

  /** Lets go of the texts and scripts that were kept for a save. */
  release(placeOf: (unit: Unit) => SavedUnit | undefined): void {
    for (const [name, { content }] of this.#entries) {
      if (!name.startsWith(GIVEN)) content.hold(undefined);
      for (const unit of content.units) {
        unit.saved = placeOf(unit);
        unit.fresh = undefined;
      }
    }
  }

  #withText(name: string, known: Entry | undefined, text: string, vouch: Vouch | 0): Content {
    const digest = digestOf(text);
    if (known?.content.digest === digest) {
      if (vouch !== 0) this.#changed();
      known.vouch = vouch;
      // A file that is compiled already needs no text, and with nothing to save, nothing would let go of it.
      return name[0] !== GIVEN && known.content.units.length > 0 ? known.content : known.content.hold(text);
    }
    if (known !== undefined) debug?.(`changed: ${name.replace(GIVEN, 'the text that a hook gives for ')}`);
    const content = this.#content(name, digest).hold(text);
    this.#entries.set(name, { content, vouch, idle: 0 });
    this.#changed();
    return content;
  }

  #use(name: string): Entry | undefined {
    const entry = this.#entry(name);
    if (entry === undefined || entry.content.isSpoilt) return undefined;
    entry.idle = 0;
    return entry;
  }

  #entry(name: string): Entry | undefined {
    let entry = this.#entries.get(name);
    const row = entry === undefined ? this.#rows.get(name) : undefined;
    if (row === undefined) return entry;
    const content = this.#content(name, row[2]);
    content.note = row[4];
    for (let index = 5; index < row.length; index++) {
      const unit = row[index] as UnitRow;
      const saved = {
        position: unit[1],
        length: unit[2],
        checksum: unit[3],
        codeLength: unit[4],
        isWide: unit[5] === 1,
      };
      content.units.push({ key: unit[0], saved, fresh: undefined, value: undefined });
    }
    entry = { content, vouch: row[3], idle: row[1] + 1 };
    this.#entries.set(name, entry);
    return entry;
  }

  #content(name: string, digest: string): Content {
    return new Content(digest, name[0] === GIVEN ? undefined : () => this.#sightings.files.readText(name));
  }
}

function vouchOf({ size, modified, changed, inode }: Stamp): Vouch {
  return [size, modified, changed, inode];
}

function vouches(vouch: Vouch | 0, stamp: Stamp): boolean {
  return (
    vouch !== 0 &&
    vouch[0] === stamp.size &&
    vouch[1] === stamp.modified &&
    vouch[2] === stamp.changed &&
    vouch[3] === stamp.inode
  );
}

export function isOld({ modified, changed }: Stamp): boolean {
  // Image file systems such as SquashFS report the packer's chosen second as both times, whatever the content.
  if (changed === modified && changed % 1000 === 0) return false;
  return Date.now() - Math.max(modified, changed) > OLD_AFTER;
}
