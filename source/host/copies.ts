// What a host's stores say of the files that one event reached, and which of their copies stands for each.
import type {Observation, Reach} from '../files/provider.ts';
import {isLoginData} from '../sources/discovery/login-data.ts';
import {quietly} from '../util/error.ts';
import {globBase, isGlob, searchGlob} from '../util/globs.ts';
import {groupBy} from '../util/lists.ts';
import {baseName, type Path} from '../util/paths.ts';
import {byteSize, shellWord} from '../util/text.ts';
import {minute} from '../util/time.ts';
import type {DiskNow} from './disk-now.ts';
import type {FactBook, StoredCopy, StoredPath} from './facts.ts';
import type {Remnants} from './remnants.ts';
import {storeLimits, type Remnant} from './stores/store.ts';
import {inSomeZone, type Trashed} from './stores/trash.ts';

/** An event's reaches, and the time from its start to its recorded end. An undated event starts after everything. */
export type Impact = {reaches: readonly Reach[]; from: number; to: number};

/** A file system's clock lags a little, and an archive keeps whole seconds. */
const latest = (time: number) => time + (time % 1000 === 0 ? 999 : 20);
/** An editor's own note of a save comes this soon after the file's. */
const oneSave = 2000;
/** Any local time fits a longer event in some zone too easily. */
const briefEvent = minute;

const isDuring = (time: number, {from, to}: Impact) => latest(time) >= from && time <= to;
const wasTaken = ({state, time, born = 0}: Remnant, impact: Impact) =>
  (state === 'in-use' ? latest(time) >= impact.from && born <= impact.to : state === 'removed' && isDuring(time, impact));
const isRemoved = ({state}: Remnant) => state === 'removed' || state === 'in-use';
const newest = (remnants: readonly Remnant[]) => remnants.toSorted((a, b) => a.time - b.time).at(-1);

/** A local time whose minutes and seconds are the event's own is taken to be the event's. */
function zoned(remnant: Remnant, impact: Impact): Remnant {
  const time = remnant.isLocalTime && impact.to - impact.from <= briefEvent ? inSomeZone(remnant.time, impact.from) : undefined;
  return time !== undefined && isDuring(time, impact) ? {...remnant, time} : remnant;
}

/** The file that went, or else the last that is known from before. Of two files that went in one event, the first is the older. */
function versionsAround(remnants: readonly Remnant[], impact: Impact) {
  const before = remnants.filter(({time}) => time < impact.from);
  return {
    taken: remnants.filter(each => wasTaken(each, impact)).sort((a, b) => a.time - b.time)[0],
    // A call is logged before it is approved, and people go on working meanwhile.
    meanwhile: newest(remnants.filter(({state, time}) => state === 'saved' && time >= impact.from && time <= impact.to)),
    last: newest(before.filter(({state}) => state !== 'unsaved')),
    unsaved: newest(before.filter(({state}) => state === 'unsaved')),
  };
}

const isOutdatedBy = (last: Remnant, {time, savedSize = last.size}: Remnant) =>
  time > last.time + oneSave || (time > last.time - oneSave && savedSize !== last.size);

/** The model of files holds the copy against a hash, and against a count of lines that no change came after. */
const bearsOut = ({size}: Remnant, seen: readonly Observation[]) => seen.some(each => each.size === size || each.sha256 || each.blob)
  || (seen.some(({lines}) => lines) && !seen.some(({says}) => says === 'changed' || says === 'made'));

/** `seenSince` gives what was observed of the file between a time and the event. */
function choose(remnants: readonly Remnant[], impact: Impact, isGone: boolean, seenSince: (time: number) => readonly Observation[]) {
  const {taken, meanwhile, last, unsaved} = versionsAround(remnants, impact);
  const note = unsaved && `an editor holds unsaved changes to it, in ${unsaved.place}`;
  if (taken) return {remnant: taken, isTaken: true, note: taken.state === 'in-use' ? 'it has been written to since it was deleted' : note};
  if (meanwhile) {
    return {remnant: meanwhile, isTaken: true, note, doubt: isGone ? undefined : 'it was saved while the command waited or ran, so perhaps after the loss'};
  }

  if (!last || (unsaved && isOutdatedBy(last, unsaved))) {
    return unsaved && {remnant: unsaved, doubt: 'it is an editor\'s text, with changes that were never saved to the file'};
  }

  const isEarlierFile = isRemoved(last) && !bearsOut(last, seenSince(last.time));
  return {remnant: last, note, doubt: isEarlierFile ? 'this copy was deleted earlier, and the file that took its place may have differed' : undefined};
}

export function openCopies(remnants: Remnants, disk: DiskNow, book: FactBook) {
  let bytesTaken = 0;
  const isGone = (path: Path) => disk.at(path)?.type === 'absent';

  function within(target: Path, impact: Impact) {
    const originOf = ({name, time}: Trashed) =>
      (isDuring(time, impact) ? impact.reaches.filter(({path, how}) => how === 'deleted' && baseName(path) === name) : [])[0]?.path;
    return remnants.within(target, originOf).map(remnant => zoned(remnant, impact));
  }

  /** `[id].tsx` is a name if a store knows it as one. */
  function reached(target: Path, impact: Impact) {
    const literal = within(target, impact);
    if (literal.length > 0 || !isGlob(target)) return literal;
    const fits = searchGlob(target);
    return within(globBase(target), impact).filter(({path}) => fits(path));
  }

  /** The event wrote the file, and it is no longer what the editor last saved. */
  function wasReverted({path, size}: Remnant, impact: Impact) {
    const now = disk.at(path);
    return now?.type === 'file' && now.size !== size && isDuring(now.modified ?? 0, impact);
  }

  function storedPath(versions: readonly Remnant[], {how}: Reach, impact: Impact): StoredPath[] {
    const {taken, meanwhile, last, unsaved} = versionsAround(versions, impact);
    if (meanwhile && how === 'deleted' && isGone(meanwhile.path)) return [{path: meanwhile.path, says: 'exists'}];
    const known = taken ?? newest([last ?? [], unsaved ?? []].flat());
    if (!known) return [];
    const {path, time} = known;
    if (how === 'discarded') return known.state === 'saved' && wasReverted(known, impact) ? [{path, says: 'changed', time}] : [];
    return [taken ? {path, says: 'exists'} : {path, says: isRemoved(known) ? 'absent' : 'exists', time}];
  }

  function refusalOf({path, size}: Remnant) {
    if (isLoginData(path)) return 'login data and private keys are never read';
    if (size > storeLimits.copyBytes) return `it is past the limit of ${byteSize(storeLimits.copyBytes)}`;
    return bytesTaken + size > storeLimits.copyBytesInAll ? `the copies are past the limit of ${byteSize(storeLimits.copyBytesInAll)} in all` : undefined;
  }

  return {
    pathsReached: (reach: Reach, impact: Impact) =>
      [...groupBy(reached(reach.path, impact), ({path}) => path).values()].flatMap(versions => storedPath(versions, reach, impact)),

    copyOf(path: Path, impact: Impact, seenSince: (time: number) => readonly Observation[]): StoredCopy | undefined {
      const versions = [...within(path, impact).filter(each => each.path === path), ...remnants.beside(path)];
      const chosen = versions.length > 0 ? choose(versions, impact, isGone(path), seenSince) : undefined;
      if (!chosen) return undefined;
      const {remnant, ...verdict} = chosen;
      const {from, place, time} = remnant;
      if (place === undefined) return {from, time, isExact: false, note: `its last save is gone from ${from}`};
      const refusal = refusalOf(remnant);
      const {bytes, isExact = false, doubt, note = verdict.note} = (refusal ? undefined : quietly(() => remnant.read())) ?? {};
      if (!bytes) return {...verdict, from, time, isExact, note: `copy ${shellWord(place)} yourself: ${refusal ?? 'its text could not be read here'}`};
      bytesTaken += bytes.length;
      return {...verdict, from, time, isExact, doubt: doubt ?? verdict.doubt, note, sha256: book.keep(bytes)};
    },
  };
}
