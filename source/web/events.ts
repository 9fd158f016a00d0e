// Events and receipts in words, with their secrets masked.
import {isPlaceholder, mostLineBytes} from '../bundle/format/chain.ts';
import {bundlePaths, maskedName} from '../bundle/format/manifest.ts';
import {maskerOf} from '../secrets/mask.ts';
import {fields, isFields, list, parseObject, string, textOf, type Fields} from '../util/json-values.ts';
import {eachTextLine} from '../util/streams.ts';
import {capitalised, clip, counted, shellWord, withCommas} from '../util/text.ts';
import type {Predicate} from '../verify/custody/statement.ts';
import type {FileSet} from '../verify/file-set.ts';
import {readJsonLists} from '../verify/json-lists.ts';
import type {PerathosReport} from '../verify/perathos/types.ts';
import type {BrokenEvent} from '../verify/report.ts';
import {element, facts, hint, holding, table, timeInWords} from './dom.ts';

const mostShown = 2000;
const mostFields = 60;
const longestText = 20_000;

/** Up to `count` records from line `first` on, counted from 1. */
async function recordsIn(files: FileSet, path: string, count = mostShown, first = 1) {
  const records: Fields[] = [];
  let number = 0;
  await eachTextLine(files.stream(path), mostLineBytes, line => {
    if (++number >= first && line.trim() !== '') records.push(parseObject(line) ?? {});
    return records.length < count;
  });
  return records;
}

const onlyFirst = (path: string) => hint(`The first ${withCommas(mostShown)} are shown. The others were checked too, and are in ${path}.`);

const typeNames = new Map([
  ['prompt', 'the user\'s message'],
  ['assistant_message', 'the agent\'s message'],
  ['subagent_brief', 'the agent\'s instructions to a subagent'],
  ['tool_call_intent', 'the agent\'s call'],
  ['tool_result', 'the result'],
  ['shell_command_pre', 'a shell command'],
  ['ref_move', 'a step in git'],
  ['gap', 'a gap in the record'],
]);

function nameOf({type, payload}: Fields) {
  const tool = String(type).startsWith('tool_') ? string(fields(payload)['toolName']) : undefined;
  return clip(typeNames.get(String(type)) ?? `an event of the type "${String(type)}"`, 100) + (tool ? ` of ${clip(tool, 100)}` : '');
}

const whenOf = ({wallTs}: Fields) => (string(wallTs) ? timeInWords(clip(String(wallTs), 40)) : 'time unknown');

/** These prove the event, and tell a reader nothing. */
const plumbing = new Set(['salt', 'origin', 'originHash', 'excerpts']);
/** These are the event's words, and the rest its circumstances. */
const words = new Set(['text', 'content', 'output', 'command', 'cmd', 'argv', 'message', 'detail']);

type Named = [name: string, text: string];

function asText(name: string, value: unknown) {
  if (typeof value === 'string') return value;
  return name === 'argv' ? list(value).map(word => shellWord(String(word))).join(' ') : JSON.stringify(value);
}

const namedIn = (values: Fields) => Object.entries(values).filter(([, value]) => value !== null && value !== undefined && value !== '')
  .map(([name, value]): Named => [name, asText(name, value)]);

/** The masked copy of a field that was sealed apart, or else its value if the sender opened it. */
function fieldsOf({id, payload}: Fields, opened: ReadonlyMap<string, unknown> = new Map()) {
  if (!isFields(payload)) return namedIn({text: payload});
  const copies = new Set(Object.keys(payload).filter(name => isPlaceholder(payload[name])).map(name => maskedName(name)));
  return Object.entries(payload).filter(([name]) => !plumbing.has(name) && !copies.has(name)).flatMap(([name, sealed]) => {
    const value = isPlaceholder(sealed) ? payload[maskedName(name)] ?? opened.get(`${String(id)}/${name}`) ?? '(withheld)' : sealed;
    return namedIn(['toolInput', 'provenance'].includes(name) && isFields(value) ? value : {[name]: value});
  });
}

const maskerFor = (named: readonly Named[]) => maskerOf(named.map(([name, text]) => `${name}: ${text}`).join('\n'));

const label = (name: string) => clip(name, 60).replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();

function card(title: string, when: string, named: readonly Named[], mask: (text: string) => string) {
  const shown = named.slice(0, mostFields).map(([name, text]) => {
    const masked = mask(`${name}: ${text}`).replace(`${name}: `, '');
    const rest = masked.length > longestText ? ` (and ${counted(masked.length - longestText, 'more character')})` : '';
    return {name, text: clip(masked, longestText) + rest, isBlock: words.has(name) || text.includes('\n')};
  });
  return element(
    'article',
    'event',
    element('h4', '', mask(capitalised(title)), element('span', 'hint', when)),
    ...shown.filter(({isBlock}) => isBlock)
      .flatMap(({name, text}) => [...words.has(name) ? [] : [element('span', 'hint', label(name))], element('pre', '', text)]),
    facts([
      ...shown.filter(({isBlock}) => !isBlock).map(({name, text}) => [label(mask(name)), text] as const),
      ['not shown', named.length > mostFields ? counted(named.length - mostFields, 'more field') : undefined],
    ]),
  );
}

export async function disclosedEvents(files: FileSet) {
  const events = await recordsIn(files, bundlePaths.events, mostShown + 1);
  const isCut = events.splice(mostShown).length > 0;
  const ids = new Set(events.map(({id}) => id));
  const opened = new Map<string, unknown>();
  if (files.entries.has(bundlePaths.commitments)) {
    await readJsonLists(files, bundlePaths.commitments, {
      openings: ({eventId, path, value}) => ids.has(eventId) && opened.set(`${String(eventId)}${String(path)}`, value),
    });
  }

  const named = events.map(event =>
    [...fieldsOf(event, opened), ...namedIn({agent: event['agentId'], session: event['sessionId'], event: event['id']})]);
  const mask = maskerFor(named.flat());
  return [
    holding('div', '', events.map((event, index) => card(nameOf(event), whenOf(event), named[index]!, mask))),
    ...isCut ? [onlyFirst(bundlePaths.events)] : [],
  ];
}

/** What the first broken line claims to be. None of it is proved. */
export async function brokenInWords(files: FileSet, {index, line, reason}: BrokenEvent) {
  const [event = {}] = await recordsIn(files, bundlePaths.events, 1, line);
  const place = `event ${withCommas(index + 1)}`;
  if (event['type'] === undefined) return `The first fault is at ${place}, which can no longer be read.`;
  const named = fieldsOf(event);
  const [, text] = named.find(([name]) => words.has(name)) ?? [];
  const fault = reason.startsWith('was changed')
    ? 'Its content was changed after sealing.'
    : 'It was changed, moved or added after sealing, or an event before it was removed.';
  const mask = maskerFor(named);
  const quote = text ? ` It now reads: “${clip(mask(text).replace(/\s+/g, ' ').trim(), 300)}”` : '';
  return `The first fault is at ${place}: ${mask(nameOf(event))}, ${whenOf(event)}. ${fault}${quote}`;
}

function stepOf({kind, tool, guard}: Fields) {
  if (kind === 'checkpoint') return 'A checkpoint, which seals all before it';
  const {decision, rule} = fields(guard);
  const guarded = string(rule) ? `, ${decision === 'deny' ? 'stopped' : 'allowed'} by the guard's rule ${String(rule)}` : '';
  return clip(kind === 'post' ? `The call of ${String(tool)} ended` : `The agent called ${String(tool)}${guarded}`, 300);
}

/** The same for a Perathos log, whose faults give their line. */
export async function brokenEntryInWords(files: FileSet, path: string, faults: readonly string[]) {
  const lines = faults.flatMap(fault => /^ERR_(?:RECEIPT_HASH|CHAIN|SEQ|BAD_SIGNATURE) at seq \d+ \(line (\d+)\)/.exec(fault)?.[1] ?? []).map(Number);
  if (lines.length === 0) return undefined;
  const first = Math.min(...lines);
  const [entry = {}] = await recordsIn(files, path, 1, first);
  return `The first fault is on line ${withCommas(first)}, ${timeInWords(clip(String(entry['ts']), 40))}: “${stepOf(entry)}”. `
    + 'It was changed, moved or added, or an entry before it was removed.';
}

export async function logEntries(files: FileSet, path: string, {receipts, sealedThrough, preconditions = [], approvals = []}: PerathosReport) {
  const entries = await recordsIn(files, path);
  const rows = entries.map((entry, index) =>
    [String(index + 1), timeInWords(String(entry['ts'])), stepOf(entry), index < sealedThrough ? 'Yes' : 'No: not proved'].map(cell => [cell]));
  const cited = [
    ...preconditions.map(({scope, check, manualReason}): [string, Named[]] => ['a precondition', namedIn({scope, check, note: manualReason})]),
    ...approvals.map(({decision, approver, summary}): [string, Named[]] => ['a person\'s decision', namedIn({text: summary, decision, approver})]),
  ].slice(0, mostShown);
  const mask = maskerFor(cited.flatMap(([, named]) => named));
  return [
    table([['No.'], ['When, by the host\'s clock'], ['What'], ['Signed']], rows),
    ...receipts > entries.length ? [onlyFirst(path)] : [],
    ...cited.map(([title, named]) => card(title, '', named, mask)),
  ];
}

export function receiptCard({receiptId, timestamp, principal, agent, model, session, tool, request: {args}, policy, execution}: Predicate) {
  const withSource = ({id, provenance}: {id: string | null; provenance?: string}) => id && `${id}${provenance ? ` (${provenance})` : ''}`;
  const named = [
    ...namedIn(isFields(args) && string(args['command']) && Object.keys(args).length === 1 ? args : {text: JSON.stringify(args, undefined, 2)}),
    ...namedIn({
      outcome: execution.status,
      // A tool's answer, without the signature that travels in it.
      result: textOf(fields(execution['result'])['content']) || execution['result'],
      policy: policy?.decision,
      agent: withSource(agent),
      onBehalfOf: withSource(principal),
      model: withSource(model),
      session: withSource(session),
      receipt: receiptId,
    }),
  ];
  return card(`the agent's call of ${clip(tool.name, 100)}`, timeInWords(timestamp), named, maskerFor(named));
}
