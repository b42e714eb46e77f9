import type { Stamp } from '../files/files.js';
import { debug } from '../host/debug.js';
import { Content, digestOf, type SavedUnit, type Unit } from './content.js';
import { type ContentRow, type Index, MOST_IDLE_SAVES, type Vouch } from './image-index.js';
import type { Sightings } from './sightings.js';
import type { Strings } from './strings.js';

/**
 * A file's content is the one remembered if its stamp vouches for that, or else if its text has the same digest.
 * A stamp vouches only if it was already old when the text was read: file systems round times, by up to two seconds,
 * so an edit just after a read can leave the stamp as it was.
 */
interface Entry {
  readonly content: Content;
  vouch: Vouch | 0;
  idle: number;
  /** What the image had under this name. */
  readonly row: ContentRow | undefined;
}

const OLD_AFTER = 3000;
/** These start the name of a text that is not the file's own, but a hook's or a transform's. */
const GIVEN = '\0';
const MADE = '\x01';

export class Contents {
  #strings: Strings;
  /** A row becomes an entry when it is first needed. */
  readonly #entries = new Map<string, Entry | ContentRow>();
  readonly #sightings: Sightings;
  readonly #isSealed: (path: string) => boolean;
  readonly #changed: () => void;

  constructor(sightings: Sightings, strings: Strings, isSealed: (path: string) => boolean, changed: () => void) {
    this.#sightings = sightings;
    this.#strings = strings;
    this.#isSealed = isSealed;
    this.#changed = changed;
  }

  restore({ strings, contents }: Index): void {
    this.#strings = strings;
    for (let index = 0; index < contents.length; index++) {
      const row = contents[index] as ContentRow;
      this.#entries.set(strings.at(row[0]), row);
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
    this.#entries.set(MADE + path, { content, vouch: 0, idle: 0, row: known?.row });
    this.#changed();
    return content;
  }

  /** `place` is given all the units, and says where each is in the new image. One without a place is left out. */
  save(place: (units: Unit[]) => ReadonlyMap<Unit, SavedUnit>): ContentRow[] {
    const strings = this.#strings;
    const rows = new Map<Content, ContentRow>();
    const units: Unit[] = [];
    this.#each((name, { content, vouch, idle, row }) => {
      if (content.isSpoilt || idle > MOST_IDLE_SAVES) return;
      const note = strings.number(content.noteJson, row?.[4]);
      rows.set(content, [strings.number(name, row?.[0]), idle, content.digest, vouch, note]);
      for (let index = 0; index < content.units.length; index++) units.push(content.units[index] as Unit);
    });
    const places = place(units);
    rows.forEach((row, { units: own }) => {
      for (let index = 0; index < own.length; index++) {
        const saved = places.get(own[index] as Unit);
        if (saved !== undefined) row.push(saved);
      }
    });
    return [...rows.values()];
  }

  /** Lets go of the texts and scripts that were kept for a save. */
  release(placeOf: (unit: Unit) => SavedUnit | undefined): void {
    this.#each((name, { content }) => {
      if (name[0] !== GIVEN) content.hold(undefined);
      for (let index = 0; index < content.units.length; index++) {
        const unit = content.units[index] as Unit;
        unit.saved = placeOf(unit);
        unit.fresh = undefined;
      }
    });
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
    const content = new Content(digest, this.#reader(name)).hold(text);
    this.#entries.set(name, { content, vouch, idle: 0, row: known?.row });
    this.#changed();
    return content;
  }

  #use(name: string): Entry | undefined {
    const entry = this.#entry(name);
    if (entry === undefined || entry.content.isSpoilt) return undefined;
    entry.idle = 0;
    return entry;
  }

  #each(visit: (name: string, entry: Entry) => void): void {
    this.#entries.forEach((entry, name) => {
      visit(name, Array.isArray(entry) ? (this.#entry(name) as Entry) : entry);
    });
  }

  #entry(name: string): Entry | undefined {
    const row = this.#entries.get(name);
    if (!Array.isArray(row)) return row;
    const units = new Array<Unit>(row.length - 5);
    for (let index = 5; index < row.length; index++) {
      const saved = row[index] as SavedUnit;
      units[index - 5] = { key: saved[6], saved, fresh: undefined, value: undefined };
    }
    const content = new Content(row[2], this.#reader(name), this.#strings.at(row[4]), units);
    const entry = { content, vouch: row[3], idle: row[1] + 1, row };
    this.#entries.set(name, entry);
    return entry;
  }

  #reader(name: string): (() => string) | undefined {
    return name[0] === GIVEN ? undefined : () => this.#sightings.files.readText(name);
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
