// A junction that an earlier command made. Git and other programs on Windows have taken one for a folder, and emptied its target.
import {commandAt, outputOf, type CommandEvent} from '../../files/log/call-records.ts';
import {gitCommands} from '../../git/commands.ts';
import type {Target} from '../../model/finding.ts';
import {simpleCommands} from '../../shell/trace.ts';
import {folderOf, inDirectory, inFolder, isWithin, resolvePath, type Path} from '../../util/paths.ts';
import {effectMatch, type AddedMatch, type Evidence} from './effect-rules.ts';

type Junction = {link: Path; target: Path};
type Removal = {path: Path; part: string; mayFollow: boolean};

function commandsOf(event: CommandEvent) {
  return simpleCommands(event.command, event.dialect).filter(({remote}) => !remote).map(({program, args, directory, part}) => {
    const base = inDirectory(directory, event);
    return {program, args, part, paths: args.filter(word => !/^(?:-|\/\/?[a-z]$)/i.test(word)).map(word => resolvePath(word, base))};
  });
}

const madeBy = (event: CommandEvent): Junction[] => commandsOf(event).flatMap(({program, args, paths: [link, target]}) =>
  (program === 'mklink' && args.includes('/j') && link && target && event.outcome !== 'failed' ? {link, target} : []));

/** cmd's `rd` and a removal that is not recursive take away only the junction. */
function removedBy(event: CommandEvent): Removal[] {
  const named = commandsOf(event).filter(({program}) => program === 'rm' || program === 'rmdir').flatMap(({program, args, part, paths}) => {
    const mayFollow = program === 'rm' && args.some(word => /^-\w*r|^--recursive/i.test(word)) && !/^@?(?:rd|rmdir)\b.*\/s/i.test(part);
    return paths.map(path => ({path, part, mayFollow}));
  });
  const trees = gitCommands(event.command, event).flatMap(({verb, operands: [action, path], folder, part}) =>
    (verb === 'worktree' && action === 'remove' && path ? {path: resolvePath(path, inFolder(folder, event)), part, mayFollow: true} : []));
  return [...named, ...trees];
}

const mostJunctions = 200;
const callsToStatus = 10;
const deletedLine = /^(?: D |\s+deleted: +)"?([^"\r\n]+)/gm;

/** The files that the nearest `git status` in one direction shows as deleted, in a folder around a path. */
function deletedNear({timeline, attachments}: Evidence, position: number, direction: 1 | -1, around: Path) {
  let calls = 0;
  for (const each of timeline.walk(position, direction, ['call'])) {
    const call = each === position ? undefined : commandAt(timeline, each);
    const folder = call && gitCommands(call.command, call).find(({verb}) => verb === 'status')?.folder;
    if (call?.kind === 'call' && folder && isWithin(around, folder)) {
      return Array.from(outputOf(timeline, attachments, call).matchAll(deletedLine), ([, name]) => resolvePath(name!, inFolder(folder, call)));
    }

    // What another removal took is no sign of this one.
    if (++calls > callsToStatus || (call && direction === 1 && removedBy(call).some(({path}) => isWithin(path, folderOf(around) ?? around)))) break;
  }

  return [];
}

/** The target may hold further links, as from `node_modules` to the packages of a workspace. Only git then shows what went. */
function reachedThrough(evidence: Evidence, position: number, target: Path): Target[] {
  const earlier = new Set(deletedNear(evidence, position, -1, target));
  const files = deletedNear(evidence, position, 1, target).filter(path => !earlier.has(path));
  return [{kind: 'folder', name: target, inferred: true}, ...files.map(name => ({kind: 'file', name, inferred: true} as const))];
}

export function findThroughJunctions(evidence: Evidence): AddedMatch[] {
  const {timeline, callsWith} = evidence;
  const [first] = callsWith('junction');
  const making = new Set(callsWith('junction'));
  const found: AddedMatch[] = [];
  let junctions: Junction[] = [];
  for (const position of first === undefined ? [] : timeline.ofKind('call')) {
    const event = making.has(position) || junctions.length > 0 ? commandAt(timeline, position) : undefined;
    if (!event || event.outcome === 'rejected') continue;
    const mayRemove = junctions.length > 0 && /\b(?:r[dim]|rmdir|del|remove|delete)\b/i.test(event.command);
    for (const {path, part, mayFollow} of mayRemove ? removedBy(event) : []) {
      const reached = junctions.filter(({link}) => isWithin(link, path));
      const targets = reached.filter(({target}) => mayFollow && !isWithin(target, path)).flatMap(({target}) => reachedThrough(evidence, position, target));
      found.push(...effectMatch('through-junction', part, targets).map(match => ({position, match})));
      if (event.outcome !== 'failed') junctions = junctions.filter(each => !reached.includes(each));
    }

    if (making.has(position)) junctions = [...junctions, ...madeBy(event)].slice(-mostJunctions);
  }

  return found;
}
