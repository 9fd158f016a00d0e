import type {Fact} from '../../evidence/fact.ts';
import {findByPlace} from './places.ts';
import type {Located, Spotted} from './sighting.ts';
import {findTokens} from './tokens.ts';

export type {Spotted} from './sighting.ts';

/** Every place where a text holds a secret. A token that is assigned to a name is there twice. */
export function locateSecrets(text: string) {
  const found: Located[] = [];
  if (text.length < 10) return found;
  findTokens(text, found);
  findByPlace(text, found);
  return found;
}

/** A slice keeps the whole of its text alive, and a secret is held for the length of the case. */
const detached = (value: string) => structuredClone(value);

function distinct(found: readonly Spotted[]) {
  const byValue = new Map<string, Spotted>();
  for (const {kind, value, name} of found) {
    const secret = byValue.get(value) ?? {kind, value: detached(value)};
    if (name) secret.name ??= detached(name);
    byValue.set(secret.value, secret);
  }

  return [...byValue.values()];
}

export const findSecrets = (text: string) => distinct(locateSecrets(text));

const jsonEscapes = /(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt])){1,1000}/g;

/** The secrets of a record that was not understood, or only in part, leaving out those of the facts that were read from it. */
export function unreadSecrets(record: string, facts: readonly Fact[]) {
  const found = findSecrets(record.replace(jsonEscapes, escapes => JSON.parse(`"${escapes}"`) as string));
  const read = new Set(found.length > 0 ? facts.flatMap(fact => secretsIn(fact)).map(({value}) => value) : []);
  return found.filter(({value}) => !read.has(value));
}

const deepestInput = 64;
const neighboursCompared = 6;

/** A fact's repeats lie close together. A Set would hash every text whole, which costs nearly as much as searching it. */
class Texts {
  readonly list: string[] = [];

  add(text: string) {
    if (!this.list.includes(text, -neighboursCompared)) this.list.push(text);
  }
}

/** A short string is read with its key, which may be all that says that it is a credential. */
export function addStrings(value: unknown, texts: {add(text: string): unknown}, key = '', depth = 0) {
  if (typeof value === 'string') {
    texts.add(value);
    if (value.length < 4096 && /pass|pwd|secret|token|key|auth|credential/i.test(key)) texts.add(`${key}: "${value}"`);
  } else if (typeof value === 'object' && value !== null && depth < deepestInput) {
    for (const name of Object.keys(value)) addStrings((value as Record<string, unknown>)[name], texts, name, depth + 1);
  }
}

const lastLine = (text: string) => text.trimEnd().slice(-200).split('\n').at(-1)!;

/** Each text of a fact, once. */
export function textsOf(fact: Fact) {
  const texts = new Texts();
  const files = fact.kind === 'result' || fact.kind === 'notice' ? fact.files : undefined;
  texts.add(fact.text);
  if ('input' in fact) addStrings(fact.input, texts);
  if ('changes' in fact) addStrings(fact.changes, texts);
  if ('command' in fact && fact.command) texts.add(fact.command);
  if (fact.kind === 'capture' || fact.kind === 'receipt') addStrings(fact.detail, texts);
  for (const {before, after, read, applied} of files ?? []) {
    // A listing repeats what was read, behind line numbers.
    const listed = read && fact.text.length > read.content.length && fact.text.includes(lastLine(read.content));
    addStrings([before, after, listed ? undefined : read?.content, applied], texts);
  }

  return texts.list;
}

export function secretsIn(fact: Fact): Spotted[] {
  const found: Located[] = [];
  for (const text of textsOf(fact)) for (const secret of locateSecrets(text)) found.push(secret);
  return found.length > 0 ? distinct(found) : found;
}
