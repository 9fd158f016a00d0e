// What an incident took, and how to get it back.
import {derive} from '../../case/masked-case.ts';
import {isPathKind} from '../../model/finding.ts';
import type {FileState, Loss} from '../../model/loss.ts';
import {isHosted, nextPlaces} from '../../recover/next-places.ts';
import {clip, counted, withCommas} from '../../util/text.ts';
import {countOfGrade, gradeWords, ticketLines} from '../groups.ts';
import type {Lost} from '../incident-views.ts';
import {lossGroups} from '../incidents.ts';
import {effectWords} from '../wording.ts';
import type {CommandFor} from './commands.ts';
import {label, type PageWriter} from './page-writer.ts';

const mostRescues = 3;
const mostInTicket = 3;
const indent = '    ';

/** As many names as fit in two lines, and a count of the others. */
function writeNames(page: PageWriter, count: string, state: string | undefined, names: readonly string[]) {
  const lead = label(count);
  const opening = state ? `${state}: ` : '';
  let room = 2 * page.room(lead) - opening.length - 36;
  const clipped = names.map(name => clip(name, 100));
  const shown = clipped.filter((name, index) => (room -= name.length + 2) > 0 || index === 0);
  const more = names.length > shown.length ? ` and ${withCommas(names.length - shown.length)} more` : '';
  page.row(lead, opening + shown.join(', ') + more, {leadStyle: 'bold'});
}

function writeInBrief(page: PageWriter, {losses, folder}: Lost, states: ReadonlyMap<string, FileState>) {
  for (const {count, state, names} of lossGroups(losses, path => states.get(path)?.grade ?? 'none', folder ?? '')) writeNames(page, count, state, names);
}

function writeInFull(page: PageWriter, {losses}: Lost, states: ReadonlyMap<string, FileState>) {
  for (const loss of losses) {
    const state = loss.kind === 'file' ? states.get(loss.name) : undefined;
    page.field(loss.kind, `${loss.name} (${[effectWords(loss), state ? derive(state, gradeWords) : loss.detail].filter(Boolean).join('; ')})`);
  }
}

function writeDoubts(page: PageWriter, {doubts, folder}: Lost) {
  const {items, more} = page.some(doubts, 1);
  for (const doubt of items) {
    const text = folder && folder !== '/' && !page.showsAll ? doubt.replaceAll(` ${folder}/`, ' ./') : doubt;
    page.field('Maybe more', more > 0 ? `${text} (And ${counted(more, 'other reason')}.)` : text);
  }
}

function writeRestore(page: PageWriter, states: readonly FileState[], command: string) {
  const [whole, partial] = [countOfGrade(states, 'whole'), countOfGrade(states, 'partial')];
  if (whole + partial === 0) return;
  const what = [whole > 0 && counted(whole, 'whole file'), partial > 0 && `what survives of ${counted(partial, whole > 0 ? 'other' : 'file')}`];
  page.row('  ', `This writes ${what.filter(Boolean).join(' and ')} to a new folder:`);
  page.verbatim(indent, command, 'command');
}

function writeRescues(page: PageWriter, {commits, isOnThisHost}: Lost) {
  const absent = commits.filter(({inObjectStore}) => inObjectStore === false);
  const present = commits.filter(({inObjectStore}) => inObjectStore !== false);
  const {items, more} = page.some([...present, ...absent], mostRescues);
  if (items.length === 0) return;
  page.row('  ', `${items.length === 1 ? 'This rescues' : 'These rescue'} the work that git dropped${isOnThisHost ? '' : ', if run on the affected host'}:`);
  for (const {rescue} of items) page.verbatim(indent, rescue, 'command');
  page.more(more, 'command', indent);
  if (absent.length > 0) page.row('  ', `The repository no longer holds ${counted(absent.length, 'commit')} of these. Try another clone.`);
}

/** Half a ticket is of no use, so a long one is left to the command that prints it. So is one for tables, which seldom have a provider. */
function writeTicket(page: PageWriter, hosted: readonly Loss[], command: string | undefined) {
  if (hosted.length === 0) return;
  const onlyTables = hosted.every(({kind}) => kind === 'table');
  if (command && (onlyTables || hosted.length > mostInTicket)) {
    page.row('  ', `${onlyTables ? 'Ask for the database\'s backups now' : 'Ask the provider now, while snapshots last'}. This prints a support ticket:`);
    page.verbatim(indent, command, 'command');
    return;
  }

  page.row('  ', 'Ask whoever keeps the backups, now. To paste into a support ticket:');
  for (const line of ticketLines(hosted)) {
    // A name or an id is neither folded nor clipped.
    if (line.startsWith(' ')) page.verbatim(indent, line);
    else page.row(indent, line);
  }
}

export function writeLosses(page: PageWriter, lost: Lost, commandFor: CommandFor) {
  const {losses, files, commits, doubts, incident} = lost;
  const states = new Map<string, FileState>(files.map(file => [file.path, file.state()]));
  if (losses.length + doubts.length > 0) page.heading('WHAT WAS LOST');
  (page.showsAll ? writeInFull : writeInBrief)(page, lost, states);
  writeDoubts(page, lost);

  const uncopied = losses.filter(({kind, name}) => kind !== 'file' || states.get(name)?.grade !== 'whole');
  const lacksCopy = uncopied.some(({kind}) => isPathKind(kind));
  // The brief page keeps to what is urgent: a provider's window.
  const places = nextPlaces(uncopied.filter(({service}) => service ?? page.showsAll));
  const hasCopy = [...states.values()].some(({grade}) => grade !== 'none');
  const hosted = losses.filter(loss => isHosted(loss));
  if (!lacksCopy && !hasCopy && commits.length === 0 && hosted.length + places.length === 0) return;
  page.heading('GET IT BACK');
  writeRestore(page, [...states.values()], commandFor('recover', incident));
  writeRescues(page, lost);
  if (lacksCopy) page.row('  ', `${hasCopy ? 'For other files, try' : 'No copy of the files was found. Try'} your backups, other clones and open editors.`);
  for (const place of places) page.row('  - ', place);
  writeTicket(page, hosted, page.showsAll || lost.isChosen ? undefined : commandFor('triage', incident));
}
