import type {MaskedCase} from '../../case/masked-case.ts';
import type {EventId} from '../../model/event.ts';
import {capitalised, clip, counted, withCommas} from '../../util/text.ts';
import {isInScope} from '../context.ts';
import {summaryAt} from '../quotes.ts';
import {agentName, byline, effectWords, hostList, hostName, onHost, period, sourceWords, utc} from '../wording.ts';
import {narrativeDataOf, type NarrativeOptions, type NarrativeData} from './data.ts';
import {markdownBlock, markdownCode, markdownText, Markup} from './escape.ts';
import {graphicOf} from './graphic.ts';
import {htmlOf, render} from './render.ts';
import {reportScope} from './scope.ts';

const mostInOnePlace = 6;
const longestPart = 400;
const longestStart = 160;
const mostParts = 3;

const withPart = (parts: string[], part: string | undefined) =>
  (!part || parts.some(each => each.includes(part)) ? parts : [...parts.filter(each => !part.includes(each)), part].slice(0, mostParts));

/** Writes citations and remembers them. Only events in scope can be cited, since a narrowed bundle seals no others. */
class Citations {
  readonly #opened: MaskedCase;
  /** For each cited event, the parts that it was cited for. */
  readonly #parts = new Map<number, string[]>();

  constructor(opened: MaskedCase) {
    this.#opened = opened;
  }

  cite(ids: readonly EventId[], part?: string) {
    const marks = [...new Set(ids)].slice(0, mostInOnePlace).map(id => {
      if (!isInScope(this.#opened, id)) return '(outside the scope of this report)';
      const position = this.#opened.timeline.positionOf(id)!;
      this.#parts.set(position, withPart(this.#parts.get(position) ?? [], part));
      return `[#evt-${id}]`;
    });
    return [...new Set(marks)].join(' ');
  }

  /** Everything cited so far, in the order of the timeline. */
  list() {
    return [...this.#parts].sort(([a], [b]) => a - b).map(([position, parts]) => {
      const entry = this.#opened.timeline.entry(position);
      const isAction = entry.kind === 'call' || entry.kind === 'shell' || entry.kind === 'ref';
      const summary = summaryAt(this.#opened, position);
      const text = parts.map(part => clip(part, longestPart)).join(' … ') || clip(summary.text, longestStart);
      return {...summary, text, kind: entry.kind, byline: isAction ? byline(entry) : undefined};
    });
  }
}

const longestCode = 300;
const longestBlock = 12_000;

/** Numbers the items of a list of which any may be left out. */
function createCounter() {
  const counts = new Map<string, number>();
  return (list: string) => new Markup(`${counts.set(list, (counts.get(list) ?? 0) + 1).get(list)!}.`);
}

const helpersFor = (citations: Citations, data: NarrativeData) => ({
  numbered: createCounter(),
  onHost: (host: string | null) => onHost(data, host) && new Markup(` ${markdownText(onHost(data, host))}`),
  cite: (...ids: Array<EventId | EventId[] | undefined>) => new Markup(citations.cite(ids.flat().filter(id => id !== undefined))),
  citeFor: (id: EventId, part: string | undefined) => new Markup(citations.cite([id], part)),
  citedEvents: () => citations.list(),
  code: (text: string | undefined, length = longestCode) => new Markup(markdownCode(clip(text ?? '', length))),
  block: (text: string, length = longestBlock) => new Markup(markdownBlock(clip(text, length))),
  quote: (text: string, length = 600) => `“${clip(text, length)}”`,
  short: (text: string) => clip(text, 400),
  joinLines: (lines: string[]) => lines.join('\n'),
  upper: (text: string) => text.toUpperCase(),
  capital: capitalised,
  plural: (count: number, one: string, many: string) => (count === 1 ? one : many),
  number: withCommas,
  agentName, counted, effectWords, hostList, hostName, period, sourceWords, utc,
});

/** The same case, notes and custody record always give the same text. */
export async function narrate(given: MaskedCase, options: NarrativeOptions): Promise<{markdown: string; html: string; cited: EventId[]}> {
  const scope = reportScope(given, !options.isForOthers);
  const {opened} = scope;
  const citations = new Citations(opened);
  const data = await narrativeDataOf(given, scope, options);
  const title = ['Incident report', options.custody?.caseName].filter(Boolean).join(': ');
  const markdown = render('narrative', {...data, title}, {escape: markdownText, helpers: helpersFor(citations, data)});
  const cited = citations.list().map(({event}) => event);
  return {markdown, html: htmlOf(markdown, {title, cited, graphic: graphicOf(opened, data)}), cited};
}
