// Cuts a value from the evidence down to size. The whole of it stays in raw/.
import type {Fields} from '../../../util/json-values.ts';

/** Under these names a text is kept whole, as far as there is room: prompts, prose, commands and paths. */
const keptWhole = new Set(['text', 'message', 'command', 'cmd', 'argv', 'path', 'file_path', 'cwd']);
const headLength = 800;
const tailLength = 300;
const deepest = 64;
const longestKey = 1000;
const costOfEntry = 8;
const omitted = '[…]';

export const excerptLength = 1200;

type Truncation = {
  /** The longest text that is kept whole. A value as a whole gets twice this. */
  room: number;
  /** Sees each text in full, before it is cut, and gives what is to stand for it. */
  text(text: string): string;
  onCut?(field: string, whole: string): void;
};

function excerpt(text: string) {
  const cut = text.length - headLength - tailLength;
  return `${text.slice(0, headLength)}\n... [${cut} characters truncated by depose-tui]\n${text.slice(-tailLength)}`;
}

/** Truncates one value, within one budget. */
class Truncator {
  private budget: number;

  constructor(private readonly truncation: Truncation) {
    this.budget = 2 * truncation.room;
  }

  value(item: unknown, field: string, isWhole: boolean, depth: number): unknown {
    if (typeof item === 'string') return this.text(item, field, isWhole);
    // A long number may be a PIN.
    if (typeof item === 'number' && item >= 100_000) return this.number(item);
    if (typeof item !== 'object' || item === null) return item;
    if (depth >= deepest) return omitted;
    return Array.isArray(item) ? this.list(item, field, isWhole, depth + 1) : this.object(item as Fields, field, depth + 1);
  }

  private number(item: number) {
    const text = this.truncation.text(String(item));
    return text === String(item) ? item : text;
  }

  private text(item: string, field: string, isWhole: boolean) {
    const text = this.truncation.text(item);
    const fits = text.length <= (isWhole ? this.truncation.room : excerptLength);
    if (!fits) this.truncation.onCut?.(field, item);
    this.budget -= fits ? text.length : excerptLength;
    return fits ? text : excerpt(text);
  }

  private list(items: unknown[], field: string, isWhole: boolean, depth: number) {
    const kept = [];
    for (const item of items) {
      if ((this.budget -= costOfEntry) < 0) return [...kept, omitted];
      kept.push(this.value(item, `${field}.${kept.length}`, isWhole, depth));
    }

    return kept;
  }

  private object(object: Fields, field: string, depth: number) {
    const kept: Array<[string, unknown]> = [];
    for (const key in object) {
      const name = this.truncation.text(key).slice(0, longestKey);
      if ((this.budget -= costOfEntry + name.length) < 0) return Object.fromEntries([...kept, [omitted, omitted]]);
      kept.push([name, this.value(object[key], `${field}.${name.slice(0, 40)}`, keptWhole.has(key), depth)]);
    }

    return Object.fromEntries(kept);
  }
}

export const truncate = (value: unknown, name: string, truncation: Truncation, isWhole = keptWhole.has(name)) =>
  new Truncator(truncation).value(value, name, isWhole, 0);
