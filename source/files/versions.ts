// Which version of a file was the last before it was taken, among the logs and all copies, held against what was observed of it.
import {createHash} from 'node:crypto';
import {sha256Hex} from '#sha256';
import {blobId} from '../git/blob-id.ts';
import type {Entry, Timeline} from '../model/event.ts';
import type {FileState} from '../model/loss.ts';
import type {Path} from '../util/paths.ts';
import {byteSize, counted} from '../util/text.ts';
import {hour} from '../util/time.ts';
import type {Files} from './files.ts';
import {doubtFromScripts, doubtFromSearches, doubtFromSummary, type ScriptChanges} from './later-signs.ts';
import type {FileHistory, Hindsight} from './log/file-history.ts';
import {inDoubt, stateOf, withCaveat} from './log/file-state.ts';
import {newlines, withCrlf} from './log/fragments.ts';
import {nothing} from './log/known.ts';
import {measuresNear} from './neighbours.ts';
import {isWrite, justBefore, momentOf, type Copy, type Measures, type Observation} from './provider.ts';

type Sources = {timeline: Timeline; history: FileHistory; files: Files; textOf: Hindsight['textOf']; scriptChanges: readonly ScriptChanges[]};

/** `isProved`: a hash or a size bears it out. `isUnconfirmed`: the file once held it, and nothing says whether it did to the end. */
type Version = {state: FileState; copy?: Copy; isProved?: boolean; isStale?: boolean; isUnconfirmed?: boolean};

/** An editor's history has only the saves made in that editor, so an older one counts only if something bears it out. */
const freshFor = hour;
/** Stores of copies keep whole seconds. */
const clockSlack = 1000;

const latin1 = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1');

/** The bytes that a file can have had, where its line endings were not recorded. */
export function possibleBytes({content, exact}: FileState): Uint8Array[] {
  if (!content || exact) return content ? [content] : [];
  const text = latin1(content);
  const bare = text.replaceAll('\r\n', '\n').replace(/\n$/, '');
  const others = [`${bare}\n`, bare].flatMap(each => [each, withCrlf(each)]).flatMap(each => [each, `\xEF\xBB\xBF${each}`]);
  return [content, ...others.filter(each => each !== text).map(each => Buffer.from(each, 'latin1'))];
}

/** How some bytes differ from what was measured, in words. */
function difference(bytes: Uint8Array, {size, lines, sha256, md5, blob}: Measures) {
  if (size !== undefined && size !== bytes.length) return `${byteSize(size)}, not ${byteSize(bytes.length)}`;
  if (lines !== undefined && lines !== newlines(latin1(bytes))) return `${counted(lines, 'line')}, not ${newlines(latin1(bytes))}`;
  if (sha256 !== undefined && sha256 !== sha256Hex(bytes)) return 'other content';
  if (md5 !== undefined && md5 !== createHash('md5').update(bytes).digest('hex')) return 'other content';
  // Git may have taken out the CRs before it hashed the file.
  const stored = [bytes, Buffer.from(latin1(bytes).replaceAll('\r\n', '\n'), 'latin1')];
  return blob === undefined || stored.some(each => blobId(each, blob.length).startsWith(blob)) ? undefined : 'other content';
}

const isMeasured = ({size, lines, sha256, md5, blob}: Measures) => (size ?? lines ?? sha256 ?? md5 ?? blob) !== undefined;

function stateOfCopy({path, from, time, isExact, doubt, mode}: Copy, content: Uint8Array): FileState {
  const state: FileState = {path, grade: 'whole', from, events: [], time, content, exact: isExact, mode};
  return doubt ? inDoubt(state, doubt) : state;
}

export const isSameAs = (state: FileState, {bytes}: Copy) => {
  const other = state.content && bytes();
  return other !== undefined && possibleBytes(state).some(each => Buffer.compare(each, other) === 0);
};

/** The versions of one file just before one position. */
export function versionBefore({timeline, history, files, textOf, scriptChanges}: Sources, path: Path, position: number, copies: readonly Copy[]): FileState {
  const at = position < timeline.length ? position : undefined;
  const {id, time: lostAt = Infinity}: Partial<Entry> = at === undefined ? {} : timeline.entry(at);
  const around = files.observed(path, position);
  const observed = around.filter(each => each.path === path && each.moment <= justBefore(position));
  const {standing, standingAt = -1, isStaged, isConfirmed, isTracked} = files.stateAt(path, position);
  const committed = copies.filter(({kind}) => kind === 'committed');

  /** The last moment of which a version takes account. */
  function knownUntil({events, time}: FileState) {
    const last = events.length > 0 ? timeline.positionOf(events.at(-1)!) : undefined;
    return Math.max(last === undefined ? -1 : last + 0.5, time === undefined ? -1 : momentOf(timeline, time));
  }

  /** Only what was observed since the last change describes the version that was lost. */
  function observedSince(moment: number): Observation[] {
    const since = Math.max(moment, observed.findLast(each => isWrite(each))?.moment ?? -1);
    const later = observed.filter(each => each.moment > since && each.says !== 'tracked' && each.says !== 'dropped');
    return later.filter(({moment: at}) => standing !== 'clean' || isConfirmed || at > standingAt);
  }

  const stale = (version: Version, why: string): Version => ({...version, isStale: true, state: inDoubt(version.state, why)});

  /** A summary counts from the index, which is the commit unless something was staged. */
  const isCountedFromCommit = standing === 'dirty' && !around.some(({says, moment}) => says === 'staged' && moment < position);

  function laterDoubt(bytes: Uint8Array, until: number, later: readonly Observation[]) {
    const shownAt = later.findLast(({size, sha256, md5, blob}) => (size ?? sha256 ?? md5 ?? blob) !== undefined)?.moment ?? -1;
    const base = isCountedFromCommit && later.some(({growth}) => growth !== undefined) ? committed[0] : undefined;
    const sinceCommit = later.filter(({moment}) => moment > momentOf(timeline, (base?.time ?? 0) + clockSlack));
    const baseBytes = base?.bytes();
    return doubtFromScripts(timeline, scriptChanges, path, Math.max(until, shownAt, standing === 'clean' ? standingAt : -1), position)
      ?? (later.some(({matched}) => matched) ? doubtFromSearches(latin1(bytes), later) : undefined)
      ?? (baseBytes && doubtFromSummary(latin1(bytes), latin1(baseBytes), sinceCommit));
  }

  function heldAgainstObservations(version: Version): Version {
    const {state, copy} = version;
    if (!state.content) return version;
    const until = knownUntil(state);
    const later = observedSince(until);
    const measures = later.filter(each => isMeasured(each));
    const fitting = possibleBytes(state).find(bytes => measures.every(each => !difference(bytes, each)));
    if (!fitting) {
      const found = measures.map(each => difference(state.content!, each)).findLast(Boolean);
      return stale(version, `this is an earlier version, since the file was later seen with ${found}`);
    }

    const isHashed = measures.some(({sha256, md5, blob}) => sha256 ?? md5 ?? (blob && blobId(fitting, blob.length).startsWith(blob)));
    const borneOut = {copy, state: {...state, content: fitting, exact: state.exact || isHashed}, isProved: measures.length > 0};
    const isEdited = standing === 'dirty' && isConfirmed && standingAt > until;
    if (isEdited && committed.some(each => isSameAs(state, each))) return stale(version, 'this is the committed version, and git showed later edits');
    const doubt = laterDoubt(fitting, until, later);
    if (doubt) return stale(version, doubt);
    if (borneOut.isProved || !copy || copy.kind === 'committed' || copy.takenBy === id || state.events.length > 0) return borneOut;
    if (isStaged) return borneOut;
    if (copy.time === undefined) return stale(version, 'nothing shows when the file held this');
    if (at === undefined || lostAt - copy.time <= freshFor) return borneOut;
    return {...stale(version, 'this copy is over an hour older than the loss, and nothing shows that it is the last'), isUnconfirmed: true};
  }

  const measuresOf = (file: Path, moment: number) => measuresNear(files, file, moment, position);

  // Git listed the commit that was checked out, and the file was not in it.
  const isOutsideGit = !isTracked && !isStaged && around.some(({says, isFolder, moment}) => says === 'tracked' && isFolder && moment === justBefore(position));
  const isCleanSince = (since: number) =>
    standing === 'clean' && !around.some(({says, moment}) => moment > since && moment < position && /^(?:dirty|edited|changed|made|committed|unedited)$/.test(says));
  const hindsight: Hindsight = {textOf, measuresOf, isCleanSince, stateAt: moment => ({...files.stateAt(path, moment), ...isOutsideGit && {standing: 'untracked'}})};
  const logged = history.at(path, at, undefined, hindsight);

  function versionFrom(copy: Copy): Version[] {
    const bytes = copy.bytes();
    const {from, time, after, isExact, doubt, kind, takenBy} = copy;
    if (!bytes || (kind === 'remnant' && takenBy !== id && (time ?? 0) > lostAt + clockSlack)) return [];
    const isLast = kind === 'committed' ? standing === 'clean' && standingAt > knownUntil(logged) : time === undefined || time >= lostAt;
    if (isLast) return [{copy, state: stateOfCopy(copy, bytes), isProved: kind === 'committed' || undefined}];
    return [{copy, state: history.at(path, at, {bytes, from, time, after, isExact, doubt, isCommitted: kind === 'committed'}, hindsight)}];
  }

  /** A command in the background does its work during a later call, whose record then has the file as it was. */
  function versionsNoticedLater(): Version[] {
    const [seen, gone] = files.observed(path, position).filter(each => each.path === path && each.moment > position + 0.5 && each.says !== 'tracked');
    const noticedAt = seen?.says === 'exists' && gone?.says === 'absent' && Math.round(seen.moment) === Math.round(gone.moment) ? Math.round(gone.moment) : undefined;
    const isRunning = at !== undefined && noticedAt !== undefined && (timeline.endingOf(at) ?? (timeline.outline(at).outcome === 'background' ? Infinity : 0)) > noticedAt;
    return isRunning ? [{state: history.at(path, noticedAt)}] : [];
  }

  const versions = [...copies.flatMap(copy => versionFrom(copy)), {state: logged} as Version, ...versionsNoticedLater()].map(version => {
    const held = heldAgainstObservations(version);
    return {...held, isProved: held.isProved || (version.isProved && !held.isStale)};
  });
  const [best, ...others] = versions.sort(bestFirst) as [Version, ...Version[]];
  // A copy that may not be the last still shows that an older version was not.
  const newer = best.isProved ? undefined : others.find(({isUnconfirmed, copy}) => isUnconfirmed && copy!.time! > (best.state.time ?? Infinity) && !isSameAs(best.state, copy!));
  return withNotes(newer ?? best, copies);
}

/** Where the same edits were replayed on two copies, the newer of those counts. */
const worth = ({state: {grade, time = 0, exact}, isProved, copy}: Version) =>
  [grade === 'whole', grade !== 'none', isProved, time, copy?.time, exact].map(each => Number(each ?? 0));

function bestFirst(a: Version, b: Version) {
  const [first, second] = [worth(a), worth(b)];
  return second.map((value, index) => value - first[index]!).find(Boolean) ?? 0;
}

/** A copy whose content is not at hand can still show the best version to be out of date. */
function withNotes({state: best, copy: used}: Version, copies: readonly Copy[]) {
  const isUsed = used !== undefined && best.from.startsWith(used.from);
  if (isUsed && used.kind === 'committed' && best.content) return withCaveat(best, 'edits that were neither committed nor logged are not in it');
  const later = copies.find(({time = 0, measures, bytes}) =>
    best.content && time > (best.time ?? 0) && measures && !bytes() && possibleBytes(best).every(each => difference(each, measures)));
  const state = later ? inDoubt(best, `${later.from} is newer and has other content`) : best;
  const notes = copies.filter(copy => (state.content ? isUsed && copy === used : true)).flatMap(({note}) => note ?? []);
  return [...new Set(notes)].reduce((noted, note) => withCaveat(noted, note), state);
}

/** The version that a dropped commit or stash held. */
export function versionDropped(copies: readonly Copy[]) {
  const [copy] = copies.toSorted((a, b) => (b.time ?? 0) - (a.time ?? 0));
  const bytes = copy?.bytes();
  return copy && withNotes({copy, state: bytes ? stateOfCopy(copy, bytes) : stateOf(copy.path, nothing)}, [copy]);
}
