import type {Attachments, Timeline} from '../../model/event.ts';
import type {FileState, LostFile} from '../../model/loss.ts';
import type {Source} from '../../model/source.ts';
import {lastUsed} from '../../util/last-used.ts';
import {sumOf} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import type {Path} from '../../util/paths.ts';
import type {PathState} from '../path-state.ts';
import type {Measures} from '../provider.ts';
import {backupStep, indexBackups} from './backups.ts';
import {commandAt, nameOfEvent, onlyLooks} from './call-records.ts';
import {
  countBefore, createStepReader, marksOf, readMark, withBase, type Base, type FileRecord, type Mark, type StepsAt,
} from './file-records.ts';
import {stateOf, withLargeBackup} from './file-state.ts';
import {complete, completeText, hasOnlyCrlf, withCrlf} from './fragments.ts';
import {maybeChangedBy, maybeRewritten, nameOf, nothing, type Known, type Step} from './known.ts';
import {replay, type BaseVersion} from './replay.ts';
import {createSweeps} from './sweeps.ts';

/** What the other sources say, which settles what the logs alone leave open. */
export type Hindsight = {
  /** Another file's text at a position. */
  textOf(path: Path, position: number): string | undefined;
  /** Any file's size and lines, as last shown before a position. */
  measuresOf(path: Path, position: number): Measures;
  /** How the file stood with git just before a position. */
  stateAt(position: number): PathState;
  /** Whether the file was the committed one at the end, and nothing was edited or committed since a position. */
  isCleanSince(position: number): boolean;
};

export type FileHistory = {
  /** A file as it stood just before a position, or at the end of the evidence. */
  at(path: Path, position?: number, base?: Base, hindsight?: Hindsight): FileState;
  /** The files that were lately printed together with this one, and without which its lines cannot be told apart. */
  printedBeside(path: Path, position: number): Array<{path: Path; position: number}>;
  stepsAt: StepsAt;
  /** Whether an event did anything to a file. */
  actsOn(position: number, path: Path): boolean;
  /** The file backups that outlived their transcript. */
  orphans(shown: Uint32Array): LostFile[];
  /** The file that a backup is a copy of, if a record says. */
  originalOf(backup: Source): Path | undefined;
};

/** All that questions about lost files are put to. */
export type Records = {timeline: Timeline; history: FileHistory};

/** A file's records, and how far they were last replayed: the next question usually starts from there. */
type Trail = {
  path: Path;
  host?: string;
  marks: Mark[];
  replayed: number;
  known: Known;
  reached: number;
  base?: BaseVersion;
  hindsight?: Hindsight;
  isOneOff?: boolean;
};

const cacheLimit = 8_000_000;
const bytesPerTrail = 200;
const bytesPerMark = 40;
const longestChainOfCopies = 32;
const mostRecordsForEndings = 8;
const mostRecordsForNeighbours = 8;
const unread = {replayed: 0, known: nothing, reached: -1};

const isWholeView = (step: Step) => step.type === 'seen' && !step.guessed && completeText(step.content) !== undefined;

const startsAfresh = ({before, after}: FileRecord) =>
  [...before, ...after].some(step => step.type === 'copy' || step.type === 'from' || isWholeView(step));

const versionOf = ({bytes, isExact, isCommitted, doubt}: Base): BaseVersion =>
  ({text: Buffer.from(bytes).toString(), isExact, isCommitted: isCommitted === true && !doubt});

export function createFileHistory(timeline: Timeline, attachments: Attachments): FileHistory {
  const trails = lastUsed<string, Trail>(cacheLimit);
  const sweepBetween = createSweeps(timeline);
  const backups = once(() => indexBackups(timeline, attachments));

  const {stepsAt, printing} = createStepReader(timeline, attachments);
  const nameAt = (position: number) => nameOfEvent(timeline.event(position));
  const read = ({path}: Trail, mark: Mark) => readMark(timeline, stepsAt, mark, path);

  function trailOf(path: Path, host: string | undefined): Trail {
    return trails.get(`${host}\0${path}`)
      ?? {path, host, marks: marksOf(timeline, attachments, path, host, backups().of(path), printing(path)), ...unread};
  }

  function remember(trail: Trail) {
    const size = bytesPerTrail + bytesPerMark * trail.marks.length + sumOf(trail.known.fragments, ({text}) => text.length);
    trails.set(`${trail.host}\0${trail.path}`, trail, size);
  }

  /** Notes a command between two moments that may have changed the file without naming it. */
  function swept(trail: Trail, known: Known, after: number, before: number): Known {
    const isOpen = known.fragments.length > 0 && (known.newer !== undefined || !(known.doubt && known.since));
    const sweep = isOpen ? sweepBetween(trail.path, trail.host, after, before, trail.hindsight) : undefined;
    if (!sweep) return known;
    if (sweep.rewrites && !known.doubt) return replay(known, maybeRewritten(nameAt(sweep.position)), {});
    return {...known, newer: undefined, since: known.since ?? maybeChangedBy(nameAt(sweep.position))};
  }

  /** The text of a file that was printed beside another. A neighbour's own neighbours are not followed. */
  function textBeside(path: Path, {host, hindsight}: Trail, {position}: FileRecord, depth: number) {
    const proved = hindsight?.textOf(path, position);
    if (proved !== undefined) return proved;
    const known = depth === 0 ? knownAt({...trailOf(path, host), ...unread, isOneOff: true}, position, 1) : nothing;
    return known.doubt ?? known.since ?? known.bytes ? undefined : completeText(known);
  }

  function apply(trail: Trail, start: Known, steps: readonly Step[], record: FileRecord, depth: number): Known {
    return steps.reduce((known, step) => {
      if (step.type === 'beside') {
        const told = step.steps(path => textBeside(path, trail, record, depth), path => trail.hindsight?.measuresOf(path, record.position) ?? {});
        return apply(trail, known, told, record, depth);
      }

      const isClean = step.type === 'version' && step.ifClean && trail.hindsight?.isCleanSince(record.position);
      if (isClean && (known.doubt || completeText(known) === undefined)) return apply(trail, known, [step.ifClean!], record, depth);
      const isAllStaged = step.type === 'diff' && step.compared === 'index' && trail.hindsight?.stateAt(record.position + 1).isStaged;
      if (isAllStaged) return replay(known, {...step, compared: 'work tree'}, record, trail.base);
      if (step.type !== 'from') return replay(known, step, record, trail.base);
      const source = depth < longestChainOfCopies ? knownAt(trailOf(step.path, trail.host), record.position, depth + 1) : nothing;
      return source.fragments.length > 0 ? {...source, events: [...source.events, record.event!]} : nothing;
    }, start);
  }

  function knownAt(trail: Trail, moment: number, depth: number): Known {
    const count = countBefore(trail.marks, moment);
    const resumed = trail.replayed <= count ? trail : unread;
    const records: FileRecord[] = [];
    for (let index = count - 1; index >= resumed.replayed; index--) {
      records.push(read(trail, trail.marks[index]!));
      if (startsAfresh(records.at(-1)!)) break;
    }

    let {known, reached} = resumed;
    for (const record of records.reverse()) {
      known = apply(trail, swept(trail, known, reached, record.position), [...record.before, ...record.after], record, depth);
      // A commit already shows what git did to the file since its last change, but not what rewrote it in the work tree.
      const sweep = record.madeAt === undefined
        ? undefined
        : sweepBetween(trail.path, trail.host, record.madeAt, record.position, {isCommitted: true});
      if (sweep?.rewrites) known = replay(known, maybeRewritten(nameAt(sweep.position)), {});
      reached = record.position;
    }

    if (!trail.isOneOff && depth === 0) remember({...trail, replayed: count, known, reached});
    return swept(trail, known, reached, moment);
  }

  /** Holds the replay against the next record: it may be the very moment asked for, or show that something unrecorded happened. */
  function checked(trail: Trail, known: Known, position: number): Known {
    const next = trail.marks[countBefore(trail.marks, position)];
    if (!next) return known;
    const own = next.position === position ? read(trail, next) : undefined;
    // What a command does in the background shows in the diff of a later one.
    const following = timeline.outline(position).outcome === 'background' ? trail.marks[countBefore(trail.marks, position + 1)] : undefined;
    const late = following && read(trail, following);
    const shown = late?.after.at(-1)?.type === 'removed' && late.before.length > 0 ? late : own;
    if (shown) return apply(trail, known, shown.before, shown, 0);

    const text = completeText(known);
    // A command or a ref move at the position is itself a reason for the next copy to differ.
    if (text === undefined || known.doubt || timeline.outline(position).kind === 'ref' || commandAt(timeline, position)) return known;
    const record = read(trail, next);
    const isExplained = sweepBetween(trail.path, trail.host, position, next.position) !== undefined;
    const later = apply(trail, known, record.before, record, 0);
    return isExplained || (completeText(later) === text && !later.doubt)
      ? known : {...known, doubt: `the next record of it, by ${nameOf(record)}, differs, and nothing recorded explains that`};
  }

  /** A session with no times opens the timeline, so its changes were replayed first even if it began after the others. */
  function doubtUndated(trail: Trail, known: Known, moment: number): Known {
    const until = moment < timeline.length ? timeline.entry(moment).time ?? 0 : Infinity;
    const late = trail.marks.slice(0, countBefore(trail.marks, timeline.positionAt(1))).find(mark => {
      const entry = mark.stored ? undefined : timeline.entry(mark.position);
      const began = entry?.kind === 'call' ? entry.origin?.source.firstTime ?? 0 : 0;
      return began > (known.time ?? Infinity) && began < until && read(trail, mark).after.length > 0;
    });
    return late ? {...known, doubt: `${nameAt(late.position)}, which has no time, may have changed it since`} : known;
  }

  /** Gives a record that dropped its CRs and byte-order mark those of the last copy that has the file's own. */
  function withEndings(trail: Trail, known: Known, moment: number): Known {
    const text = known.endings === 'dropped' && !known.bytes ? completeText(known) : undefined;
    if (text === undefined || text.includes('\r')) return known;
    const earlier = trail.marks.slice(0, countBefore(trail.marks, moment));
    let isUnchanged = known.changes === 0;
    for (const mark of earlier.filter(({stored}, index) => stored ?? index >= earlier.length - mostRecordsForEndings).reverse()) {
      const {before, after} = read(trail, mark);
      for (const step of [...before, ...after].reverse()) {
        if (step.type !== 'copy' && step.type !== 'seen') isUnchanged = false;
        if (step.type !== 'copy' || (step.endings === 'dropped' && !step.text.includes('\r\n'))) continue;
        const bom = step.text.startsWith('\uFEFF') && !text.startsWith('\uFEFF') ? '\uFEFF' : '';
        if (step.text.replaceAll('\r\n', '\n') !== bom + text) {
          return {...known, ...complete(bom + (hasOnlyCrlf(step.text) ? withCrlf(text) : text))};
        }

        const isProved = isUnchanged && step.endings === 'kept' && earlier.slice(-mostRecordsForEndings).includes(mark)
          && !sweepBetween(trail.path, trail.host, mark.position, moment);
        return {...known, ...complete(step.text), endings: isProved ? 'kept' : undefined};
      }
    }

    return known;
  }

  function strayState(path: Path, source: Source | undefined) {
    const [copy] = source ? backupStep(source, attachments) : [];
    return copy?.type === 'copy'
      ? stateOf(path, {...replay(nothing, copy, {}), since: 'no surviving record says when this backup was made'})
      : undefined;
  }

  return {
    stepsAt,
    actsOn: (position, path) => !onlyLooks(timeline, position) && stepsAt(position, path).after.length > 0,
    printedBeside(path, position) {
      const {marks} = trailOf(path, timeline.hostAt(Math.min(position, timeline.length - 1)));
      const latest = marks.slice(0, countBefore(marks, position + 1)).slice(-mostRecordsForNeighbours);
      return latest.filter(mark => !mark.stored && commandAt(timeline, mark.position)).flatMap(({position: printed}) =>
        stepsAt(printed, path).before.flatMap(step => (step.type === 'beside' ? step.paths : [])).map(each => ({path: each, position: printed})));
    },
    at(path, position, base, hindsight) {
      const anchor = position ?? timeline.touching(path).at(-1);
      const logged = trailOf(path, anchor === undefined ? undefined : timeline.hostAt(anchor));
      const moment = position ?? timeline.length;
      const marks = base ? withBase(timeline, logged.marks, base, moment) : logged.marks;
      const trail = base ?? hindsight ? {...logged, ...unread, marks, base: base && versionOf(base), hindsight, isOneOff: true} : logged;
      const replayed = doubtUndated(trail, knownAt(trail, moment, 0), moment);
      const known = withEndings(trail, position === undefined ? replayed : checked(trail, replayed, position), moment);
      const stray = completeText(known) === undefined ? backups().stray(path) : undefined;
      const earlier = backups().of(path).filter(backup => backup.position <= moment).map(({source}) => source);
      return withLargeBackup(strayState(path, stray) ?? stateOf(path, known), [stray, ...earlier]);
    },
    originalOf: backup => backups().originalOf(backup),
    orphans: shown =>
      backups()
        .orphans(shown)
        .map(({path, source}) => ({path, state: () => withLargeBackup(strayState(path, source) ?? stateOf(path, nothing), [source])})),
  };
}
