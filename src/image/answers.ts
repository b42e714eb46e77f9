import type { Kind, Probe } from '../files/files.js';
import { debug } from '../host/debug.js';
import type { Contents } from './contents.js';
import { Asked, Facts, NO_TEXT, type Observation } from './facts.js';
import { type Answer, type ContextRow, type Index, MOST_IDLE_SAVES } from './image-index.js';
import type { Sightings } from './sightings.js';
import type { Strings } from './strings.js';

/**
 * A program may ask endless questions that never come again, of temporary files or of names that its users chose.
 * A context with this many answers takes no more empty ones, and is saved with no more than this many unused ones.
 */
const MOST_SPARE_ANSWERS = 1000;

/** The answers to questions put in one setting, such as the requests made from one folder. */
export interface Context {
  readonly name: string;
  readonly answers: Map<string, Answer>;
  /** Where it came from, while it is unchanged. */
  row: ContextRow | undefined;
}

/** The answers that some work has rested on. */
export class Grounds {
  readonly answers: Answer[] = [];
  readonly contexts = new Set<Context>();
  /** False if it also rested on one that was not kept. */
  isWhole = true;

  add(context: Context, answer: Answer): void {
    this.contexts.add(context);
    this.answers.push(answer);
  }
}

export class Answers {
  /** While this is set, each answer that is given is added to it. */
  grounds: Grounds | undefined = undefined;
  #strings: Strings;
  readonly #facts: Facts;
  readonly #rows = new Map<string, ContextRow>();
  readonly #contexts = new Map<string, Context>();
  readonly #sightings: Sightings;
  readonly #isSealed: (path: string) => boolean;
  readonly #changed: () => void;

  constructor(
    sightings: Sightings,
    contents: Contents,
    strings: Strings,
    isSealed: (path: string) => boolean,
    changed: () => void,
  ) {
    this.#sightings = sightings;
    this.#facts = new Facts(sightings, contents, strings);
    this.#strings = strings;
    this.#isSealed = isSealed;
    this.#changed = changed;
  }

  restore({ strings, facts, contexts }: Index): void {
    this.#strings = strings;
    this.#facts.restore(facts, strings);
    for (let index = 0; index < contexts.length; index++) {
      const row = contexts[index] as ContextRow;
      this.#rows.set(strings.at(row[0]), row);
    }
  }

  context(name: string): Context {
    let context = this.#contexts.get(name);
    if (context !== undefined) return context;
    const row = this.#rows.get(name);
    context = { name, answers: new Map(), row };
    this.#contexts.set(name, context);
    if (row === undefined) return context;
    const answers = JSON.parse(this.#strings.at(row[2])) as Answer[];
    for (let index = 0; index < answers.length; index++) {
      const answer = answers[index] as Answer;
      context.answers.set(answer[0], answer);
    }
    return context;
  }

  /** The remembered answer, if it still holds. */
  recall(context: Context, question: string): string | undefined {
    const answer = context.answers.get(question);
    if (answer === undefined) return undefined;
    const facts = this.#facts;
    const { heldAt } = facts;
    const { moment } = this.#sightings;
    for (let index = 2; index < answer.length; index++) {
      const fact = answer[index] as number;
      if ((heldAt[fact] as number) >= moment || facts.holds(fact)) continue;
      debug?.(`resolving ${question} again: ${facts.pathOf(fact)} has changed`);
      context.answers.delete(question);
      context.row = undefined;
      return undefined;
    }
    this.grounds?.add(context, answer);
    return this.#strings.at(answer[1]);
  }

  /** Remembers what `work` returns, with all that it asks of the probe, unless it throws or calls `discard`. */
  learn(context: Context, question: string, work: (probe: Probe, discard: () => void) => string): string {
    const observed: Observation[] = [];
    const note = <T extends string>(asked: number, path: string, found: T): T => {
      if (!this.#isSealed(path)) observed.push({ asked, path, found });
      return found;
    };
    const probe: Probe = {
      kind: (path): Kind => note(Asked.kind, path, this.#sightings.kind(path)),
      realPath: (path): string => note(Asked.realPath, path, this.#sightings.realPath(path)),
      text: (path): string | undefined => {
        const content = this.#facts.manifest(path);
        if (content === undefined && this.#sightings.kind(path) === 'missing') note(Asked.kind, path, 'missing');
        else note(Asked.text, path, content?.digest ?? NO_TEXT);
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
      this.#keep(context, question, value, this.#facts.of(observed));
    } else if (this.grounds !== undefined) {
      this.grounds.isWhole = false;
    }
    return value;
  }

  /** Remembers a value that follows from other answers, for as long as they all hold. */
  conclude(context: Context, question: string, value: string, { answers }: Grounds): void {
    const facts = new Set<number>();
    for (const answer of answers)
      for (let index = 2; index < answer.length; index++) facts.add(answer[index] as number);
    this.#keep(context, question, value, [...facts]);
  }

  /** Counts a context as used, without the cost of reading it. */
  spare(name: string): void {
    const row = this.#rows.get(name);
    if (row !== undefined) this.#rows.set(name, [row[0], -1, row[2]]);
  }

  clear(context: Context): void {
    context.answers.clear();
    context.row = undefined;
  }

  /** Has manifests and symlinks looked at again, which Node never does. */
  forget(): void {
    this.#facts.forget();
  }

  save(): Pick<Index, 'facts' | 'contexts'> {
    const contexts: ContextRow[] = [];
    for (const [name, row] of this.#rows) {
      if (row[1] < MOST_IDLE_SAVES && !this.#contexts.has(name)) contexts.push([row[0], row[1] + 1, row[2]]);
    }
    for (const [name, { answers, row }] of this.#contexts) {
      if (row !== undefined) contexts.push([row[0], 0, row[2]]);
      else if (answers.size > 0) {
        const json = JSON.stringify(this.#worthSaving([...answers.values()]));
        contexts.push([this.#strings.number(name, this.#rows.get(name)?.[0]), 0, this.#strings.number(json)]);
      }
    }
    return { facts: this.#facts.table, contexts };
  }

  #keep(context: Context, question: string, value: string, facts: readonly number[]): void {
    const answer: Answer = [question, this.#strings.number(value), ...facts];
    context.answers.set(question, answer);
    context.row = undefined;
    this.grounds?.add(context, answer);
    this.#changed();
  }

  #worthSaving(all: Answer[]): Answer[] {
    if (all.length <= MOST_SPARE_ANSWERS) return all;
    const { heldAt } = this.#facts;
    const isUnused = (answer: Answer): boolean => answer.some((fact, at) => at >= 2 && heldAt[fact as number] === 0);
    const oldest = new Set(all.filter(isUnused).slice(0, -MOST_SPARE_ANSWERS));
    return all.filter((answer) => !oldest.has(answer));
  }
}
