// Cuts a value from the evidence down to what belongs in events.jsonl. The whole stays in raw/.

/** Under these names a text is kept whole, as far as there is room: prompts, prose, commands and paths. */
const keptWhole = new Set(['text', 'message', 'command', 'cmd', 'argv', 'path', 'file_path', 'cwd']);
const headLength = 800;
const tailLength = 300;
const deepest = 64;
const longestKey = 1000;

export const excerptLength = 1200;

export type Leaning = {
  /** The longest text that is kept whole. A value as a whole gets twice this. */
  room: number;
  /** Sees each text in full, before it is cut, and gives what is to stand for it. */
  text(text: string): string;
  onCut?(field: string, whole: string): void;
};

const excerpt = (text: string) =>
  `${text.slice(0, headLength)}\n... [${text.length - headLength - tailLength} characters truncated by depose-tui]\n${text.slice(-tailLength)}`;

export function lean(value: unknown, name: string, leaning: Leaning, whole = keptWhole.has(name)) {
  let budget = 2 * leaning.room;

  function* entriesWithinBudget(object: object, field: string, isWhole: boolean, depth: number): Iterable<[string, unknown]> {
    for (const key of Array.isArray(object) ? object.keys() : Object.keys(object)) {
      if (budget <= 0) return yield ['[…]', '[…]'];
      const name = typeof key === 'string' ? leaning.text(key).slice(0, longestKey) : String(key);
      budget -= name.length;
      const item = (object as Record<string, unknown>)[key];
      yield [name, visit(item, `${field}.${name.slice(0, 40)}`, typeof key === 'string' ? keptWhole.has(key) : isWhole, depth + 1)];
    }
  }

  function visit(item: unknown, field: string, isWhole: boolean, depth: number): unknown {
    if (typeof item === 'number' && item >= 100_000) return leaning.text(String(item)) === String(item) ? item : leaning.text(String(item));
    if (typeof item === 'string') {
      const text = leaning.text(item);
      const fits = text.length <= (isWhole ? leaning.room : excerptLength);
      if (!fits) leaning.onCut?.(field, item);
      budget -= fits ? text.length : excerptLength;
      return fits ? text : excerpt(text);
    }

    if (typeof item !== 'object' || item === null) return item;
    if (depth >= deepest) return '[…]';
    const entries = [...entriesWithinBudget(item, field, isWhole, depth)];
    return Array.isArray(item) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
  }

  return visit(value, name, whole, 0);
}
