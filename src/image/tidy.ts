import type { Answer, ContentRow, ContextRow, Index } from './image-index.js';
import { Strings } from './strings.js';

/** Whether a string may stay. `namesContent` is true where it is the name of a source. */
export type Keeps = (text: string, namesContent?: boolean) => boolean;

/** The index with each string and fact once, and without whatever names a string that `keeps` refuses. */
export function tidy(index: Index, keeps: Keeps = () => true): Index {
  const strings = new Strings();
  const facts: number[] = [];
  const factsByKey = new Map<string, number>();
  const isKept = (number: number | undefined): boolean => keeps(index.strings.at(number as number));
  const string = (number: number | undefined): number => strings.number(index.strings.at(number as number));
  const fact = (old: number): number => {
    const triple = [index.facts[old] as number, string(index.facts[old + 1]), string(index.facts[old + 2])];
    const key = triple.join();
    if (!factsByKey.has(key)) factsByKey.set(key, facts.push(...triple) - 3);
    return factsByKey.get(key) as number;
  };
  const isKeptFact = (old: number): boolean => isKept(index.facts[old + 1]) && isKept(index.facts[old + 2]);
  const contexts = index.contexts
    .filter(([name]) => isKept(name))
    .map(([name, idle, json]): ContextRow => {
      const answers = (JSON.parse(index.strings.at(json)) as Answer[])
        .filter(([question, value, ...rest]) => keeps(question) && isKept(value) && rest.every(isKeptFact))
        .map(([question, value, ...rest]) => [question, string(value), ...rest.map(fact)]);
      return [string(name), idle, strings.number(JSON.stringify(answers))];
    });
  const contents = index.contents
    .filter(([name]) => keeps(index.strings.at(name), true))
    .map(
      ([name, idle, digest, vouch, note, ...units]): ContentRow => [
        string(name),
        idle,
        digest,
        vouch,
        string(note),
        ...units,
      ],
    );
  return { ...index, strings, facts, contexts, contents, tidyLength: strings.length };
}
