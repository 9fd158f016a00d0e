// A log records a file whole with each edit. Where the last version held no secret, only the part that changed can hold one.
import {locateSecrets} from './locate.ts';
import type {Located} from './sighting.ts';

/** Texts that begin alike are taken for versions of one. A wrong guess costs only the comparison. */
const headLength = 200;
const step = 256;
/** No pattern reads further from its anchor, except along a line, a table or the rows of a statement. */
const reach = 4000;
const furtherRow = /^\s*\(/;

/** The whole paragraphs within reach of where a text differs from an earlier one. */
function changedPart(text: string, earlier: string) {
  const most = Math.min(text.length, earlier.length);
  let [head, tail] = [0, 0];
  const fromEnd = (whole: string) => whole.slice(whole.length - tail - step, whole.length - tail);
  while (head + step <= most && text.slice(head, head + step) === earlier.slice(head, head + step)) head += step;
  while (head + tail + step <= most && fromEnd(text) === fromEnd(earlier)) tail += step;
  const start = Math.max(0, text.lastIndexOf('\n\n', head - reach));
  const end = text.indexOf('\n\n', text.length - tail + reach);
  return text.slice(furtherRow.test(text.slice(start)) ? 0 : start, end === -1 ? undefined : end);
}

/** Gives what `locateSecrets` gives, and holds on to the texts that it is shown. */
export function createVersionSearch() {
  const clean = new Map<string, string>();
  return (text: string): Located[] => {
    const head = text.slice(0, headLength);
    const earlier = clean.get(head);
    if (earlier === text) return [];
    const part = earlier === undefined ? text : changedPart(text, earlier);
    const found = locateSecrets(part);
    if (found.length === 0) clean.set(head, text);
    return found.length === 0 || part.length === text.length ? found : locateSecrets(text);
  };
}
