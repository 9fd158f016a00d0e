// Work that was moved into a build or scratch folder, and went when that was cleaned up.
import type {Files} from '../../files/files.ts';
import {commandAt} from '../../files/log/call-records.ts';
import {isFlagged} from '../../model/finding.ts';
import {isWorthKeeping} from '../../recover/worth-keeping.ts';
import {fileUses} from '../../shell/trace.ts';
import {foldersAbove, joinPath, resolvePath, type Path} from '../../util/paths.ts';
import {effectMatch, fileTargets, isExposed, isSessionsOwn, partOf, type Evidence, type Suspect} from './effect-rules.ts';
import {isMovedTo} from './signs.ts';

const mostFiles = 200;

/** `position` is that of the move, and `patternsOver` gives the patterns in the evidence that a path fits. */
export function suspectShelved(evidence: Evidence, position: number, patternsOver: (path: Path) => Path[]): Suspect[] {
  const {timeline, hostFiles} = evidence;
  const move = commandAt(timeline, position);
  if (move?.outcome !== 'completed') return [];
  const places = fileUses(move.command, move.dialect).filter(use => isMovedTo(use)).map(({path}) => resolvePath(path, move))
    .filter(path => !path.includes('$') && !isWorthKeeping(path, move.cwd));

  return places.flatMap((place): Suspect[] => {
    const holders = [place, ...foldersAbove(place), ...patternsOver(place), joinPath(place, '*')];
    const removes = (at: number) => {
      const event = at > position && timeline.outline(at).severity ? commandAt(timeline, at) : undefined;
      return event?.outcome === 'completed' && event.host === move.host && fileUses(event.command, event.dialect)
        .some(use => use.use === 'changes' && use.effect?.startsWith('delete') && holders.includes(resolvePath(use.path, event)));
    };

    const removal = holders.flatMap(path => timeline.touching(path)).sort((a, b) => a - b).find(at => removes(at));
    if (removal === undefined || isFlagged(timeline.outline(removal).severity)) return [];
    const event = timeline.event(removal);

    function wasOnlyThere(files: Files, path: Path) {
      const source = files.observed(path, removal!).find(each => each.path === path && Math.round(each.moment) === position && each.source)?.source;
      if (!source || !isWorthKeeping(source, move!.cwd) || !isExposed(files, source, position) || isSessionsOwn(evidence, files, source, move!)) return false;
      // A file that is set aside while its successor is made, or that is put back, is not missed.
      const isBack = files.stateAt(source, removal! + 1).exists !== false || hostFiles.diskOf(move!.host).at(source)?.type === 'file';
      return !isBack && isExposed(files, path, removal!) && !files.stateAt(path, removal! + 1).movedTo;
    }

    const confirm = (files: Files) =>
      effectMatch('deleted-only-copy', partOf(event), fileTargets(files.filesAt(place, removal).slice(0, mostFiles).filter(path => wasOnlyThere(files, path))));
    return [{event, reaches: [{path: place, how: 'deleted'}], confirm}];
  });
}
