import type {Frame} from '../frame.ts';
import type {Line, Span} from '../text/line.ts';

const linesKept = 1000;
// Ink makes an object for every cell. A few lines at a time, these die before the garbage collector has to copy them.
const linesAtOnce = 16;

/** Ink's colour library styles nothing under CI, or on a terminal that it does not know by name: not even the caret would show. */
async function loadInk() {
  const {FORCE_COLOR} = process.env;
  process.env['FORCE_COLOR'] = '1';
  const loaded = await import('./draw.tsx');
  if (FORCE_COLOR === undefined) delete process.env['FORCE_COLOR'];
  else process.env['FORCE_COLOR'] = FORCE_COLOR;
  return loaded;
}

/** The same picture in the fewest spans. */
function compact(spans: Line) {
  const kept: Span[] = [];
  for (const {text, tone} of spans) {
    if (kept.at(-1)?.tone === tone) kept.push({text: kept.pop()!.text + text, tone});
    else if (text) kept.push({text, tone});
  }

  if (kept.at(-1)?.tone === 'plain') kept.push({text: kept.pop()!.text.trimEnd(), tone: 'plain'});
  return kept;
}

/**
 * Turns a frame into the rows to paint. Ink draws only the lines that it has not drawn lately.
 * It never writes to the terminal itself: Ink 6 erases the user's scrollback whenever a frame is as tall as the window.
 */
export async function openDisplay() {
  const {drawLines} = await loadInk();
  const colourless = Boolean(process.env['NO_COLOR']) || /^(?:0|false)$/.test(process.env['FORCE_COLOR'] ?? '');
  const drawn = new Map<string, string>();

  function draw(lines: readonly Line[]) {
    if (drawn.size > linesKept) drawn.clear();
    const keys = lines.map(spans => JSON.stringify(compact(spans)));
    for (const missing = [...new Set(keys)].filter(key => !drawn.has(key)); missing.length > 0;) {
      const some = missing.splice(0, linesAtOnce);
      // Ink keeps every text that it has measured. It gets copies, because a slice would keep a whole output alive with it.
      const rows = drawLines(some.map(key => JSON.parse(key) as Line), colourless);
      for (const [index, key] of some.entries()) drawn.set(key, rows[index] ?? '');
    }

    return keys.map(key => drawn.get(key)!);
  }

  let idle: NodeJS.Timeout | undefined;

  /** Uses the time between keys, a little at once, so that the next page is ready. */
  function drawAhead(lines: Iterator<Line, void>) {
    idle = setTimeout(() => {
      const some = Array.from({length: linesAtOnce}, () => lines.next()).flatMap(({done, value}) => (done ? [] : [value]));
      draw(some);
      if (some.length === linesAtOnce) drawAhead(lines);
    });
  }

  return {
    rowsOf({top, body, beside, bottom, nearby}: Frame) {
      clearTimeout(idle);
      if (nearby) drawAhead(nearby);
      const pane = draw(beside?.lines ?? []);
      // Terminals disagree on the width of an emoji, so the pane is placed by its column, and not after the list's text.
      const middle = draw(body).map((row, index) => (beside ? `${row}\x1B[${beside.column + 1}G\x1B[K${pane[index]}` : row));
      return [...draw(top), ...middle, ...draw(bottom)];
    },
    close: () => clearTimeout(idle),
  };
}
