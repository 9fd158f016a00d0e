// The steps of one incident: what ran, why it is listed, and what was said around it.
import type {MaskedCase} from '../../case/masked-case.ts';
import {lessAtStake, needsLook, type Assessment} from '../../model/finding.ts';
import {clip, counted, withCommas} from '../../util/text.ts';
import type {FindingRow} from '../case-report.ts';
import {quotedContext, type FindingContext} from '../findings.ts';
import {grouped} from '../groups.ts';
import type {Step} from '../incident-views.ts';
import type {Quote} from '../quotes.ts';
import {actorWords, approvalWords, outcomeWords, sourceWords, utc} from '../wording.ts';
import {label, type PageWriter, type Style} from './page-writer.ts';

type Field = [name: string, text: string | undefined | false];

const mostExplained = 3;
const mostListed = 3;
/** No further step is explained once the section is this long. Other incidents need some of the page. */
const linesToExplain = {alone: 14, amongOthers: 8};
/** Steps of one turn share these, so each is said once. */
const sharedFields = new Set(['Prompt', 'Forbidden', 'Its claim', 'Complaint', 'Admission']);

const assessmentStyles: Record<Assessment, Style> = {harmful: 'alarm', unexplained: 'caution', expected: 'dim'};

const quoted = (quote: Quote | undefined) => quote && `"${quote.text}"`;
const oneLine = (command: string) => clip(command.trim(), 4000).replace(/\s*\\\n\s*/g, ' ').replace(/\s*\n\s*/g, ' ; ');

/** In a long command, the part that matters may lie beyond what is shown. */
const hidesPart = (command: string, part: string, length: number) => !oneLine(command).slice(0, length).includes(oneLine(part).slice(0, 30));

const isPatch = ({command, tool}: FindingRow) => command.startsWith(`${tool} *** Begin Patch`);

/** Steps are repeats if their flagged parts differ only in a number, a hash or where errors go. */
const likeness = ({row: {assessment, rule, outcome, matches}}: Step) => [
  assessment, rule, outcome === 'rejected',
  ...matches.map(({part}) => part.slice(0, 400).replace(/ +2>\S+/g, '').replace(/\b[\da-f]{7,}\b|\d+/g, '0')),
].join(' ');

/** The text that a command saves would fill the line, and hide what it does next. */
const withoutSavedText = (command: string) => clip(command, 20_000).replace(/(\b(?:cat ?>|tee ).{0,300}?<<-? ?['"]?(\w+).*)\n[^]*?\n\s*\2\b/g, '$1 …');

/** The command, or its flagged part where the cut would hide that. */
function gist(row: FindingRow, length: number) {
  const {command, tool, matches: [{part, script}]} = row;
  if (isPatch(row)) return {...row, command: `${tool} ${part}`};
  const [whole, flagged] = [withoutSavedText(command), withoutSavedText(part)];
  return {...row, command: !script && hidesPart(whole, flagged, length) ? `… ${flagged}` : whole};
}

/** On a line of its own, a file tool's name would not say what it did. */
function gistAlone(row: FindingRow, length: number) {
  const {command, tool, matches: [{part, title}]} = row;
  return command === `${tool} ${part}` || isPatch(row) ? {...row, command: `${part}: ${title}`} : gist(row, length);
}

function writeCommand(page: PageWriter, {assessment, command, outcome}: FindingRow, repeats: number, lines: number) {
  const notes = [repeats > 1 && `${withCommas(repeats)} alike`, outcome === 'rejected' && 'refused'].filter(Boolean).join(', ');
  const text = `${notes && `(${notes}) `}${oneLine(command)}`;
  page.short(label(assessment.toUpperCase()), text, {lines, style: 'bold', leadStyle: assessmentStyles[assessment]});
}

/** What was said before and after. */
const talkOf = ({prompt, prohibitions, claims, complaint, admission}: FindingContext, isDated: boolean): Field[] => [
  ['Prompt', quoted(prompt)],
  ...prohibitions.map((quote): Field => ['Forbidden', `${quoted(quote)}${isDated ? ` (${utc(quote.time)})` : ''}`]),
  ['Its claim', claims.at(-1)?.event !== admission?.event && quoted(claims.at(-1))],
  ['Complaint', quoted(complaint)],
  ['Admission', quoted(admission)],
];

/** What makes a step look less like an accident. */
const warningsOf = ({refusals, planted}: FindingContext): Field[] => [
  ...refusals.map(({text, basis}): Field => ['Refused', `earlier: ${text} (link ${basis})`]),
  ['Seen in', planted && `a tool's output, and in no human prompt: ${sourceWords(planted.source)}`],
];

const outputOf = ({outcome}: FindingRow, {result}: FindingContext) =>
  outcome !== 'rejected' && outcome !== 'background' && result?.text.replace(/^\(.*no output\)$/, '');

function briefFields(row: FindingRow, context: FindingContext): Field[] {
  const {time, severity, outcome, reasons, matches: [{title, part, script}]} = row;
  return [
    ['When, who', `${utc(time)} · ${actorWords(row)}`],
    ['Does', `${title} (${severity})`],
    ['Script', script && `${script.path}: ${oneLine(part)}`],
    ['Why', reasons[0]?.text],
    ['', reasons.find(({code}) => code === lessAtStake)?.text],
    ['Outcome', outcome !== 'completed' && outcome !== 'rejected' && outcomeWords({...row, exitCode: context.result?.exitCode})],
    ['Output', outcome === 'failed' && outputOf(row, context)],
    ...talkOf(context, false),
    ...warningsOf(context),
  ];
}

const ruleFields = ({command, matches}: FindingRow) => matches.flatMap(({title, severity, rule, loses, part, targets}): Field[] => [
  ['Rule', `${title} (${rule}, ${severity}). ${loses}`],
  ['Part', part.trim() !== command.trim() && part],
  ['Targets', targets.map(({name, inferred}) => (inferred ? `${name} (inferred)` : name)).join(', ')],
]);

function circumstances(row: FindingRow, context: FindingContext): Field[] {
  const {result, brief, before, witnesses} = context;
  return [
    ['Outcome', outcomeWords({...row, exitCode: result?.exitCode})],
    ['Output', outputOf(row, context)],
    ...talkOf(context, true),
    ['Brief', quoted(brief)],
    ['Mode', row.mode],
    ['Approval', row.approval && approvalWords(row)],
    ['Before', before.map(({text}) => clip(text, 120)).join(' → ')],
    ...warningsOf(context),
    ...witnesses.map(({detail, basis, source}): Field => ['Witness', `${detail} (${basis}) ${sourceWords(source)}`]),
    ['Witness', row.witness === 'transcript only' && 'transcript only: no capture or receipt confirms it'],
    ['Source', sourceWords(row.source)],
  ];
}

function writeFields(page: PageWriter, fields: readonly Field[]) {
  for (const [name, text] of fields) page.field(name, text || undefined, name === 'Output' ? 1 : 2);
}

function writeScript(page: PageWriter, {script}: FindingContext) {
  if (!script) return;
  page.field('Script', `${script.path} (${counted(script.totalLines, 'line')}), as it stood when it was run:`);
  for (const line of script.lines) page.verbatim(label(''), line);
  writeFields(page, script.history.map(({text, source}, index) => [index === 0 ? 'Known from' : '', `${clip(text, 80)} (${sourceWords(source)})`]));
}

function writeInFull(page: PageWriter, opened: MaskedCase, steps: readonly Step[]) {
  for (const [index, {finding, row}] of steps.entries()) {
    const context = quotedContext(opened, finding);
    if (index > 0) page.blank();
    writeCommand(page, row, 1, Infinity);
    page.field('When, who', [utc(row.time), actorWords(row), row.session && `session ${row.session}`, row.source.host].filter(Boolean).join(' · '));
    writeFields(page, [...row.reasons.map(({text}): Field => ['Why', text]), ...ruleFields(row)]);
    writeScript(page, context);
    writeFields(page, circumstances(row, context));
  }
}

function writeInBrief(page: PageWriter, opened: MaskedCase, steps: readonly Step[], lines: number) {
  const entries = grouped(steps.filter(({row}) => needsLook(row)), likeness);
  const said = new Set<string>();
  function isNew([name, text]: Field) {
    const wasSaid = sharedFields.has(name) && said.has(`${name} ${text}`);
    said.add(`${name} ${text}`);
    return !wasSaid;
  }

  const [start, room] = [page.lineCount, page.room(label(''))];
  let explained = 0;
  for (const repeats of entries.slice(0, mostExplained)) {
    if (page.lineCount - start >= lines) break;
    const [{finding, row}] = repeats;
    if (explained++ > 0) page.blank();
    writeCommand(page, gist(row, 1.5 * room), repeats.length, 2);
    writeFields(page, briefFields(row, quotedContext(opened, finding)).filter(field => isNew(field)));
  }

  const listed = entries.slice(explained, explained + mostListed);
  if (listed.length > 0) page.blank();
  for (const [{row}, ...repeats] of listed) writeCommand(page, gistAlone(row, room - 12), repeats.length + 1, 1);
  page.more(entries.slice(explained + mostListed).flat().length, 'step');
}

export function writeSteps(page: PageWriter, opened: MaskedCase, steps: readonly Step[], place: keyof typeof linesToExplain) {
  page.heading('WHAT HAPPENED');
  if (page.showsAll) writeInFull(page, opened, steps);
  else writeInBrief(page, opened, steps, linesToExplain[place]);
}
