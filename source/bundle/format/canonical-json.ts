// RFC 8785, with lone surrogates read as U+FFFD.
import canonicalize from 'canonicalize';
import {isFields, type Fields} from '../../util/json-values.ts';

/** The deepest nesting that the verifier reads. */
export const mostDepth = 1000;
const mostStoredDepth = 200;

/** Whether `JSON.stringify` already prints the value canonically, which it does several times as fast. */
export function isInOrder(value: unknown, depth = 0): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object' || value === null) return typeof value !== 'number' || Number.isFinite(value);
  if (depth >= mostDepth) return false;
  if (Array.isArray(value)) return value.every(item => isInOrder(item, depth + 1));
  let previous = '';
  for (const key in value) {
    if (key < previous || !key.isWellFormed() || !isInOrder((value as Fields)[key], depth + 1)) return false;
    previous = key;
  }

  return true;
}

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(item => wellFormed(item));
  return isFields(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toWellFormed(), wellFormed(item)])) : value;
}

export const canonicalJson = (value: unknown): string => (isInOrder(value) ? JSON.stringify(value) : canonicalize(wellFormed(value))!);

const highSurrogate = /[\uD800-\uDBFF]/;

/** The Go verifier compares only the first half of a surrogate pair, so it cannot order two keys that differ in the second. */
function sortAlikeEverywhere(a: string, b: string) {
  let common = 0;
  while (common < a.length && a[common] === b[common]) common++;
  return !highSurrogate.test(a[common - 1] ?? '');
}

const anySurrogate = /[\uD800-\uDFFF]/;

const arePortable = (keys: readonly string[]) => !keys.some(key => anySurrogate.test(key))
  || keys.every((key, index) => key.isWellFormed() && (index === 0 || sortAlikeEverywhere(keys[index - 1]!, key)));

function copyOf(value: unknown, depth: number, isInText: boolean): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null) return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  if (depth >= mostStoredDepth) return '(nested too deeply: see the source record)';
  if (Array.isArray(value)) return value.map(item => copyOf(item, depth + 1, isInText));

  const keys = Object.keys(value).sort();
  // Only the outermost: text within text would double its escapes at each level.
  if (!isInText && !arePortable(keys)) return JSON.stringify(copyOf(value, depth, true));
  const copy = (keys.includes('__proto__') ? Object.create(null) : {}) as Fields;
  for (const key of keys) {
    const item = (value as Fields)[key];
    if (item !== undefined) copy[key] = copyOf(item, depth + 1, isInText);
  }

  return copy;
}

/**
 * A copy of a value from the evidence that every verifier canonicalises alike, with its keys in order.
 * An object whose keys cannot be told apart or ordered everywhere becomes its JSON text.
 */
export const storable = (value: unknown) => copyOf(value, 0, false);
