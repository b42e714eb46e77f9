import type { Blob, ContainerReader, ContainerWriter, Place } from './container.js';
import { Strings } from './strings.js';

/** What no run has used through this many saves of its image is left out of the next. */
export const MOST_IDLE_SAVES = 16;

/** An answer holds while each fact that was observed in reaching it holds. A fact is known by its place in `facts`. */
export type Answer = [question: string, value: number, ...facts: number[]];
/** `answers` is their JSON, so that only those of the contexts that a start uses are parsed. */
export type ContextRow = readonly [name: number, idle: number, answers: number];

export type Vouch = readonly [size: number, modified: number, changed: number, inode: number];
export type UnitRow = readonly [...Place, key: string];
export type ContentRow = [name: number, idle: number, digest: string, vouch: Vouch | 0, note: number, ...UnitRow[]];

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
  /** How long the strings were in all when none of them was spare. */
  readonly tidyLength: number;
}

type Head = Pick<Index, 'facts' | 'contexts' | 'contents' | 'tidyLength'> & {
  readonly entry: number;
  readonly setting: number;
  readonly text: Blob;
  readonly starts: number[];
};

/** Undefined if the image is damaged or in another format. */
export function readIndex(reader: ContainerReader): Index | undefined {
  const head = reader.head() as Head | undefined;
  const text = head && reader.read(head.text)?.text;
  if (head === undefined || text === undefined) return undefined;
  const { facts, contexts, contents, tidyLength } = head;
  const strings = new Strings(text, head.starts);
  return {
    entry: strings.at(head.entry),
    setting: strings.at(head.setting),
    strings,
    facts,
    contexts,
    contents,
    tidyLength,
  };
}

export function writeIndex(writer: ContainerWriter, { strings, ...rest }: Index): void {
  const entry = strings.number(rest.entry);
  const setting = strings.number(rest.setting);
  const { text, starts } = strings.save();
  writer.finish({ ...rest, entry, setting, text: writer.add(text), starts } satisfies Head);
}
