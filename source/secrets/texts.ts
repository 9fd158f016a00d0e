// The texts of a fact that are searched for secrets.
import type {Fact} from '../model/fact.ts';
import type {Fields} from '../util/json-values.ts';
import {oncePerKey} from '../util/once.ts';
import {shellWord} from '../util/text.ts';
import {namingOf} from './names.ts';

const deepestInput = 64;
const neighboursCompared = 6;

/** A fact's repeats lie close together. A Set would hash every text whole, which costs nearly as much as searching it. */
class Texts {
  readonly list: string[] = [];

  add(text: string) {
    if (!this.list.includes(text, -neighboursCompared)) this.list.push(text);
  }
}

const isShort = (value: unknown) => (typeof value === 'string' && value.length < 4096) || typeof value === 'number';
const nameField = /^(?:name|key|id|path|field|variable|header|label|element|selector|(?:secret|parameter|variable|env)_?(?:name|key|id))$/i;
const valueField = /^(?:val|text|body|content|data|(?:secret_?|parameter_?|new_?|string_?)?value|secret_?string)$/i;
const hostField = /^(?:host|hostname|server|url|endpoint)$/i;

const asName = (label: string) => label.slice(-80).replace(/[^\w.-]+/g, '_').replace(/^_|_?(?:field|input|box|textbox)?_?$/gi, '');
const isTelling = (name: string) => /cookie$/i.test(name) || (name.length <= 80 && namingOf(name) !== undefined);
const mostKeys = 2000;
const mayHoldSetting = oncePerKey((key: string) => isTelling(key) || valueField.test(key), mostKeys);
const parentOf = oncePerKey((key: string) => [key.replace(/s$/, '')].find(singular => isTelling(singular)) ?? '', mostKeys);

/** The fields that their key, a neighbour or the key around them says are credentials, as the lines of a settings file. */
function settingsIn(object: Fields, allKeys: readonly string[], parent: string) {
  if (!parent && !allKeys.some(key => mayHoldSetting(key))) return '';
  const keys = allKeys.filter(key => isShort(object[key]));
  const lines = keys.flatMap(key => {
    const value = String(object[key]).trim();
    const labels = valueField.test(key) ? keys.filter(other => nameField.test(other)).map(other => asName(String(object[other]))) : [];
    const name = [key, ...labels].find(each => isTelling(each)) ?? (parent && `${parent}_${key}`);
    if (!name) return [];
    // Said so plainly, even a word is a password.
    const isWord = /^[a-z]{6,}$/.test(value) && namingOf(asName(name))?.strength === 'strong';
    return `${isWord ? `name: ${asName(name)} value` : asName(name)}: ${JSON.stringify(value)}`;
  });
  const hosts = lines.length > 0 ? keys.filter(key => hostField.test(key)) : [];
  return [...lines, ...hosts.map(key => `${key}: ${String(object[key])}`)].join('\n');
}

/** Every string of a value. Its key, or the field or argument beside it, may be all that says that one is a credential. */
export function addStrings(value: unknown, texts: {add(text: string): unknown}, key = '', depth = 0) {
  if (typeof value === 'string') texts.add(value);
  if (typeof value !== 'object' || value === null || depth >= deepestInput) return;
  const fields = value as Fields;
  const keys = Object.keys(fields);
  for (const name of keys) addStrings(fields[name], texts, name, depth + 1);
  const parent = parentOf(key);
  const isCommand = Array.isArray(value) && !parent && value.length > 1 && value.length < 100 && value.every(item => isShort(item));
  const together = isCommand ? value.map(item => shellWord(String(item))).join(' ') : settingsIn(fields, keys, parent);
  if (together) texts.add(together);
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
  for (const {before, after, read, applied, diff} of files ?? []) {
    // A listing repeats what was read, behind line numbers.
    const listed = read && fact.text.length > read.content.length && fact.text.lastIndexOf(lastLine(read.content)) !== -1;
    for (const value of [before, after, listed ? undefined : read?.content, applied, diff?.replace(/^[ +-]/gm, '')]) addStrings(value, texts);
  }

  return texts.list;
}
