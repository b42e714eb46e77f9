import { type ContainerReader, type ContainerWriter, isWide, type TextPlace } from './container.js';
import type { SavedUnit } from './content.js';
import { Strings } from './strings.js';

/** What no run has used through this many saves of its image is left out of the next. */
export const MOST_IDLE_SAVES = 16;

/** An answer holds while each fact that was observed in reaching it holds. A fact is known by its place in `facts`. */
export type Answer = [question: string, value: number, ...facts: number[]];
/** `answers` is their JSON, so that only those of the contexts that a start uses are parsed. */
export type ContextRow = readonly [name: number, idle: number, answers: number];

export type Vouch = readonly [size: number, modified: number, changed: number, inode: number];
export type ContentRow = [name: number, idle: number, digest: string, vouch: Vouch | 0, note: number, ...SavedUnit[]];

/**
 * All that an image knows besides its scripts. Numbers stand for strings. A save only adds strings and facts, so that
 * what has not changed is written as it was read; `tidy` drops those that nothing refers to any more.
 */
export interface Index {
  readonly entry: string;
  readonly setting: string;
  readonly strings: Strings;
  /** Three numbers each: which question was put to the probe, the path, and what it answered. */
  readonly facts: number[];
  readonly contexts: readonly ContextRow[];
  readonly contents: readonly ContentRow[];
  /** The blobs that hold the scripts' texts. */
  readonly pools: readonly TextPlace[];
  /** How long the strings were in all when none of them was spare. */
  readonly tidyLength: number;
}

type Head = Omit<Index, 'entry' | 'setting' | 'strings'> & {
  readonly entry: number;
  readonly setting: number;
  readonly text: TextPlace;
  readonly starts: number[];
};

/** Undefined if the image is damaged or in another format. */
export function readIndex(reader: ContainerReader): Index | undefined {
  const head = reader.head() as Head | undefined;
  const text = head && reader.readText(head.text);
  if (head === undefined || text === undefined) return undefined;
  const strings = new Strings(text, head.starts);
  return { ...head, entry: strings.at(head.entry), setting: strings.at(head.setting), strings };
}

export function writeIndex(writer: ContainerWriter, { strings, ...rest }: Index): void {
  const entry = strings.number(rest.entry);
  const setting = strings.number(rest.setting);
  const { text, starts } = strings.save();
  writer.finish({ ...rest, entry, setting, text: writer.addText([text], isWide(text) ? 1 : 0), starts } satisfies Head);
}
