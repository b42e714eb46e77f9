import { sep } from 'node:path';
import type { Kind, Probe } from '../files/files.js';
import { debug } from '../host/debug.js';
import type { Content } from './content.js';
import type { Contents } from './contents.js';
import type { Sightings } from './sightings.js';
import { MOST_IDLE_SAVES, type StringTable } from './strings.js';

// A fact is three numbers: which question was put to the probe, the path, and what it answered.
const KIND = 0;
const REAL_PATH = 1;
const TEXT = 2;
const NO_TEXT = '';

/**
 * A program may ask endless questions that never come again, of temporary files or of names that its users chose.
 * A context with this many answers takes no more empty ones, and is saved with no more than this many unused ones.
 */
const MOST_SPARE_ANSWERS = 1000;

type Fact = readonly [asked: number, path: string, found: string];

/** An answer holds while each fact that was observed in reaching it holds. */
type Answer = [question: number, value: number, ...facts: number[]];
type ContextRow = [name: number, idle: number, ...Answer[]];

export interface SavedAnswers {
  readonly facts: number[];
  readonly contexts: ContextRow[];
}

/** The answers to questions put in one setting, such as the requests made from one folder. */
export interface Context {
  readonly name: string;
  readonly answers: Map<string, Answer>;
  idle: number;
}

export class Answers {
  #strings: string[] = [];
  #facts: number[] = [];
  /** For each fact, the moment at which it last held. */
  #heldAt: number[] = [];
  readonly #newFacts = new Map<string, number>();
  readonly #rows = new Map<string, ContextRow>();
  readonly #contexts = new Map<string, Context>();
  /** Manifests are read once in a process, as in Node. */
  readonly #manifests = new Map<string, Content>();
  #forgottenAt = 1;
  readonly #sightings: Sightings;
  readonly #contents: Contents;
  readonly #isSealed: (path: string) => boolean;
  readonly #changed: () => void;

  constructor(sightings: Sightings, contents: Contents, isSealed: (path: string) => boolean, changed: () => void) {
    this.#sightings = sightings;
    this.#contents = contents;
    this.#isSealed = isSealed;
    this.#changed = changed;
  }

  restore({ facts, contexts }: SavedAnswers, strings: string[]): void {
    this.#strings = strings;
    this.#facts = facts;
    this.#heldAt = new Array<number>(facts.length / 3).fill(0);
    for (let index = 0; index < contexts.length; index++) {
      const row = contexts[index] as ContextRow;
      this.#rows.set(strings[row[0]] as string, row);
    }
  }

  context(name: string): Context {
    const context = this.#context(name);
    context.idle = 0;
    return context;
  }

  /** The remembered answer, if it still holds. */
  recall(context: Context, question: string): string | undefined {
    const answer = context.answers.get(question);
    if (answer === undefined) return undefined;
    for (let index = 2; index < answer.length; index++) {
      const fact = answer[index] as number;
      if (this.#heldAt[fact] === this.#sightings.moment || this.#holds(fact)) continue;
      debug?.(`resolving ${question} again: ${this.#strings[this.#facts[fact * 3 + 1] as number]} has changed`);
      context.answers.delete(question);
      return undefined;
    }
    return this.#strings[answer[1]];
  }

  /** Remembers what `work` returns, with all that it asks of the probe, unless it throws or calls `discard`. */
  learn(context: Context, question: string, work: (probe: Probe, discard: () => void) => string): string {
    const observed: Fact[] = [];
    const note = <T extends string>(asked: number, path: string, found: T): T => {
      if (!this.#isSealed(path)) observed.push([asked, path, found]);
      return found;
    };
    const probe: Probe = {
      kind: (path): Kind => note(KIND, path, this.#sightings.kind(path)),
      realPath: (path): string => note(REAL_PATH, path, this.#sightings.realPath(path)),
      text: (path): string | undefined => {
        const content = this.#manifest(path);
        note(TEXT, path, content?.digest ?? NO_TEXT);
        try {
          return content?.text();
        } catch {
          return undefined;
        } finally {
          if (content?.isSpoilt) isKept = false;
        }
      },
    };
    let isKept = true;
    const value = work(probe, () => {
      isKept = false;
    });
    if (isKept && (value !== '' || context.answers.size < MOST_SPARE_ANSWERS)) {
      const facts = new Set(essential(observed).map((fact) => this.#fact(fact[0], fact[1], fact[2])));
      context.answers.set(question, [this.#strings.push(question) - 1, this.#strings.push(value) - 1, ...facts]);
      this.#changed();
    }
    return value;
  }

  /** Has manifests and symlinks looked at again, which Node never does. */
  forget(): void {
    this.#manifests.clear();
    this.#sightings.forget();
    this.#forgottenAt = this.#sightings.moment;
  }

  save(table: StringTable): SavedAnswers {
    const string = (number: number | undefined): number => table.number(this.#strings[number as number] as string);
    const facts: number[] = [];
    const numbers = new Map<string, number>();
    const renumbered: number[] = [];
    const fact = (old: number): number => {
      const triple = [
        this.#facts[old * 3] as number,
        string(this.#facts[old * 3 + 1]),
        string(this.#facts[old * 3 + 2]),
      ];
      const key = triple.join();
      if (!numbers.has(key)) numbers.set(key, facts.push(...triple) / 3 - 1);
      renumbered[old] = numbers.get(key) as number;
      return renumbered[old];
    };
    for (const name of this.#rows.keys()) this.#context(name);
    const contexts: ContextRow[] = [];
    for (const { name, idle, answers } of this.#contexts.values()) {
      if (idle > MOST_IDLE_SAVES || answers.size === 0) continue;
      const row: ContextRow = [table.number(name), idle];
      for (const answer of this.#worthSaving(answers)) {
        row.push(
          answer.map((number, at) => (at < 2 ? string(number) : (renumbered[number] ?? fact(number)))) as Answer,
        );
      }
      contexts.push(row);
    }
    return { facts, contexts };
  }

  #worthSaving(answers: Context['answers']): Iterable<Answer> {
    if (answers.size <= MOST_SPARE_ANSWERS) return answers.values();
    const isUnused = (answer: Answer): boolean => answer.some((fact, at) => at >= 2 && this.#heldAt[fact] === 0);
    const all = [...answers.values()];
    const oldest = new Set(all.filter(isUnused).slice(0, -MOST_SPARE_ANSWERS));
    return all.filter((answer) => !oldest.has(answer));
  }

  #holds(fact: number): boolean {
    const sightings = this.#sightings;
    const asked = this.#facts[fact * 3];
    const found = this.#strings[this.#facts[fact * 3 + 2] as number];
    const path = this.#strings[this.#facts[fact * 3 + 1] as number] as string;
    if (found === 'missing' || found === NO_TEXT) {
      // Most facts are of this sort, and there is nothing to note of a path that is still missing.
      if (sightings.files.stamp(path) === undefined) {
        this.#heldAt[fact] = sightings.moment;
        return true;
      }
    } else if ((this.#heldAt[fact] as number) >= (asked === KIND ? sightings.stretch : this.#forgottenAt)) {
      return true;
    }
    const now =
      asked === KIND
        ? sightings.kind(path)
        : asked === REAL_PATH
          ? sightings.realPath(path)
          : (this.#manifest(path)?.digest ?? NO_TEXT);
    if (now === found) this.#heldAt[fact] = sightings.moment;
    return now === found;
  }

  #manifest(path: string): Content | undefined {
    let content = this.#manifests.get(path);
    if (content === undefined && this.#sightings.kind(path) === 'file') {
      try {
        content = this.#contents.ofFile(path);
        this.#manifests.set(path, content);
      } catch {
        // To Node a manifest that cannot be read is not there.
      }
    }
    return content;
  }

  #fact(asked: number, path: string, found: string): number {
    const key = `${asked}${path}\0${found}`;
    let fact = this.#newFacts.get(key);
    if (fact === undefined) {
      fact = this.#facts.push(asked, this.#strings.push(path) - 1, this.#strings.push(found) - 1) / 3 - 1;
      this.#newFacts.set(key, fact);
    }
    this.#heldAt[fact] = this.#sightings.moment;
    return fact;
  }

  #context(name: string): Context {
    let context = this.#contexts.get(name);
    if (context !== undefined) return context;
    const row = this.#rows.get(name);
    context = { name, answers: new Map(), idle: row === undefined ? 0 : row[1] + 1 };
    for (let index = 2; row !== undefined && index < row.length; index++) {
      const answer = row[index] as Answer;
      context.answers.set(this.#strings[answer[0]] as string, answer);
    }
    this.#contexts.set(name, context);
    return context;
  }
}

/** Leaves out that a path is a folder where a file in it says as much. */
function essential(facts: readonly Fact[]): Fact[] {
  const files = facts.filter((fact) => fact[0] === KIND && fact[2] === 'file');
  const isImplied = (fact: Fact): boolean =>
    fact[2] === 'directory' && files.some((file) => file[1].startsWith(fact[1]) && file[1][fact[1].length] === sep);
  return facts.filter((fact) => !isImplied(fact));
}
