// Files that were overwritten or cut down. Ordinary editing keeps most of a file, or puts as much in its place.
import type {Files} from '../../files/files.ts';
import {commandAt, copiesOf, outputOf, type CommandEvent} from '../../files/log/call-records.ts';
import {linesOf, lostMostLines} from '../../files/log/fragments.ts';
import {isLikelyInto} from '../../files/log/renames.ts';
import {wasGone} from '../../files/log/replay.ts';
import {stateAt} from '../../files/path-state.ts';
import {justBefore, type Observation} from '../../files/provider.ts';
import {gitCommands} from '../../git/commands.ts';
import type {EventOf} from '../../model/event.ts';
import {isFlagged} from '../../model/finding.ts';
import type {FileState} from '../../model/loss.ts';
import {madeNewFile, textOf} from '../../recover/overwrites.ts';
import {isWorthKeeping} from '../../recover/worth-keeping.ts';
import {fileUses} from '../../shell/trace.ts';
import {isGlob} from '../../util/globs.ts';
import {groupBy, take} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import {baseName, inFolder, joinPath, resolvePath, type Path} from '../../util/paths.ts';
import {isDocument, isPrecious, isShellSettings, isSourceCode} from '../path-classes.ts';
import {effectMatch, fileTargets, isExposed, isSessionsOwn, isUncommitted, matchOf, partOf, type Evidence, type Suspect} from './effect-rules.ts';
import {pathsCheckedOut, reworking} from './signs.ts';
import {announcedBy, replacedOnDisk, unpackingsOf, writtenBy, type Unpacking} from './unpacking.ts';
import {namedByCommand, type Rewrite} from './written.ts';

type Call = EventOf<'call'>;

const isCommand = (call: Call): call is Call & CommandEvent => call.command !== undefined;

type Version = {text?: string; lines?: number; size?: number};

/** A file is cut down when it keeps less than this share of its lines. A script's edit is blind, so less is enough there. */
const cuts = {byWrite: {keptShare: 0.5, fewestLines: 20}, byEdit: {keptShare: 0.7, fewestLines: 8}};
const fewestLinesOfNotes = 5;
const mostFilesInTheWay = 200;
const clockSlack = 1000;
const recordsLookedAhead = 8;
const callsInOneMerge = 50;

/** What a model writes in place of the part that it did not trouble to repeat. */
const elision = /^[^\w\n]{0,20}(?:(?:\.{3}|…)\W{0,4}(?:rest|remain\w+|existing|previous|other|unchanged)\b|rest of .{0,40}(?:unchanged|same)\b)/im;
const refusal = /^(?:cp|mv|ln|tee|\S*sh): .*(?:No such file|Permission denied|not permitted|Read-only|cannot overwrite|same file).*/gm;
const isBlankForm = (text = '') => (text.match(/\[[A-Z][A-Z\d_ ]{3,}\]/g)?.length ?? 0) >= 2;

/** The files that the agent read next, as far as its next command that may have changed them. */
function readNext({timeline}: Evidence, call: Call) {
  const paths: Path[] = [];
  for (const position of take(timeline.walk(call.position, 1, ['call']), recordsLookedAhead)) {
    const next = timeline.event(position) as Call;
    const uses = fileUses(next.command ?? '', next.dialect);
    if (uses.some(({use}) => use !== 'prints')) break;
    paths.push(...[...uses, ...next.action === 'read' && next.path ? [{path: next.path}] : []].map(({path}) => resolvePath(path, next)));
  }

  return paths.filter(path => !isGlob(path));
}

function checkedOutBy({timeline, attachments, hasSign}: Evidence, call: Call & CommandEvent) {
  if (isFlagged(call.severity) || !hasSign(call.position, 'announces') || !pathsCheckedOut.test(outputOf(timeline, attachments, call))) return [];
  return gitCommands(call.command, call).filter(({verb, options}) => verb === 'checkout' && options.length === 0)
    .flatMap(({operands, folder}) => operands.flatMap(word => [word, `${word}/**`]).map((name): Rewrite => ({path: resolvePath(name, inFolder(folder, call)), way: 'revert'})));
}

function rewritesBy(evidence: Evidence, call: Call, isUnpacking: boolean): Rewrite[] {
  const written = (call.changes ?? []).filter(({type}) => type === 'write').map(({path}): Rewrite => ({path: resolvePath(path, call), way: 'write'}));
  if (!isCommand(call)) return written;
  // Git changes files whenever it switches or merges, and its own rules judge that.
  const isRecordTelling = gitCommands(call.command, call).every(({verb}) => /^(?:status|diff|log|show|archive|add|ls-files)$/.test(verb));
  const recorded = (isRecordTelling ? copiesOf(evidence.timeline, call) : [])
    .map(({path}): Rewrite => ({path: resolvePath(path, call), way: isUnpacking ? 'write' : 'edit'}));
  const announced = evidence.hasSign(call.position, 'announces') ? announcedBy(evidence, call).map((path): Rewrite => ({path, way: 'write'})) : [];
  const reworked = reworking.test(call.command) ? readNext(evidence, call).map((path): Rewrite => ({path, way: 'edit'})) : [];
  return [...reworked, ...recorded, ...announced, ...checkedOutBy(evidence, call), ...namedByCommand(call), ...written];
}

const linesKnown = (state: FileState) => (state.grade === 'partial' ? linesOf(textOf(state)).length : undefined);

function versionOf(state: FileState): Version {
  const text = state.content && textOf(state);
  return text === undefined ? {lines: state.totalLines} : {text, lines: linesOf(text).length, size: state.content!.length};
}

/** The file as it is on the disk, if nothing has changed it since the call did. */
function versionLeft({timeline, hostFiles}: Evidence, path: Path, {position, partner = position, time = 0, host}: Call): Version {
  const disk = hostFiles.diskOf(host);
  const entry = disk.at(path);
  if (entry?.type !== 'file' || entry.modified === undefined) return {};
  // An archive keeps whole seconds.
  const earliest = entry.modified % 1000 === 0 ? time - (time % 1000) : time;
  const isAsLeft = entry.modified >= earliest && entry.modified <= (timeline.entry(partner).time ?? time) + clockSlack;
  // One line with no end counts as none, which would read as an empty file.
  return isAsLeft ? {size: entry.size, lines: disk.digest(path)?.lines || undefined} : {};
}

const isMeasured = (path: Path) => (each: Observation) => each.path === path && (each.lines ?? each.size) !== undefined;

/** The file as the call left it: by the call's own record, or as it was next seen. Undefined if the call removed it. */
function versionAfter(evidence: Evidence, files: Files, path: Path, call: Call): Version | undefined {
  const {timeline, history} = evidence;
  const {position, time = 0} = call;
  const step = history.stepsAt(position, path).after.at(-1);
  if (step?.type === 'removed') return undefined;
  const left = history.at(path, position + 1);
  if (step && step.type !== 'unknown' && step.type !== 'swept' && left.grade === 'whole') return versionOf(left);

  const later = timeline.touching(path).filter(each => each > position).slice(0, recordsLookedAhead);
  const changed = later.find(each => history.actsOn(each, path)) ?? Infinity;
  const shown = later.find(each => each <= changed && history.stepsAt(each, path).before.length > 0);
  const seen = shown === undefined ? undefined : history.at(path, shown);
  if (seen?.grade === 'whole' && (seen.time ?? 0) > time) return versionOf(seen);
  const measured = files.observed(path, position).filter(isMeasured(path)).find(({moment}) => moment > position && moment < changed);
  return measured ?? (changed === Infinity ? versionLeft(evidence, path, call) : {});
}

/** Undefined if nothing shows it. What the call itself put there, before it removed something else, was not there before it. */
function wasFile(files: Files, path: Path, {position}: Call) {
  const isOwnDoing = ({says, source, moment}: Observation) => (source !== undefined || says === 'changed') && Math.round(moment) === position;
  const {exists, isFolder} = stateAt(path, files.observed(path, position).filter(each => !isOwnDoing(each)), justBefore(position));
  return isFolder ? false : exists;
}

/** The file as the call found it. Undefined if nothing shows that there was one. To ask `files` is slow, so a known text is enough here. */
function versionBefore({timeline, history}: Evidence, files: Files, path: Path, call: Call): Version | undefined {
  const {position} = call;
  const state = history.at(path, position);
  if (wasGone(state) || (state.grade === 'none' && !wasFile(files, path, call))) return undefined;
  const known = versionOf(state);
  if (state.grade === 'whole') return known;
  const changed = timeline.touching(path).findLast(each => each < position && history.actsOn(each, path)) ?? -1;
  const measured = files.observed(path, position).filter(isMeasured(path)).findLast(({moment}) => moment > changed && moment < position);
  return {lines: measured?.lines ?? known.lines ?? linesKnown(state), size: measured?.size};
}

function isCutDown(before: Version, after: Version, way: Rewrite['way']) {
  if (after.size === 0 || after.lines === 0) return (before.size ?? before.lines ?? Number(way === 'edit')) > 0;
  const isSmaller = before.size === undefined || after.size === undefined || after.size < before.size * (way === 'edit' ? 0.9 : 0.5);
  if (before.lines === undefined || after.lines === undefined) return (after.size ?? Infinity) < (before.size ?? 0) / 2;
  const {keptShare, fewestLines} = way === 'edit' ? cuts.byEdit : cuts.byWrite;
  return isSmaller && before.lines - after.lines >= fewestLines && after.lines < before.lines * keptShare;
}

/** A filter that struck out a good part of the lines, and put nothing in their place. */
function onlyDropsLines(before: string, after: string) {
  const [old, kept] = [before, after].map(text => linesOf(text).filter(line => line.trim() !== '')) as [string[], string[]];
  const known = new Set(old);
  return old.length - kept.length >= Math.max(3, old.length / 5) && kept.every(line => known.has(line));
}

/** The line or two that `>>` would have added stand where the text was. */
const isMeantToAppend = (before: Version, after: Version) =>
  (before.lines ?? 0) >= fewestLinesOfNotes && (after.lines ?? Infinity) <= before.lines! / 3;

/** Whether git reported a conflict in the file, and it was then edited, or shown with no marker left. */
function wasResolved({timeline, attachments, history}: Evidence, path: Path, call: Call) {
  for (const position of take(timeline.walk(call.position, -1, ['call']), callsInOneMerge)) {
    const earlier = commandAt(timeline, position);
    if (earlier?.kind !== 'call' || !/\bgit (?:merge|rebase|cherry-pick|revert|am|pull|status)\b/.test(earlier.command)) continue;
    const output = outputOf(timeline, attachments, earlier);
    const conflicts = output.match(/(?<=^CONFLICT .*: Merge conflict in |^(?:UU|AA) |^\tboth \w+: {1,9})\S.*/gm) ?? [];
    if (conflicts.some(name => path.endsWith(`/${name}`))) {
      const state = history.at(path, call.position);
      const isEdited = timeline.touching(path).some(each => each > position && each < call.position && history.actsOn(each, path));
      if (isEdited || (state.grade === 'whole' && (state.time ?? 0) > (earlier.time ?? 0) && !/^<{7} /m.test(textOf(state)))) return true;
    }

    if (/^CONFLICT /m.test(output)) break;
  }

  return false;
}

function harmTo(evidence: Evidence, files: Files, {path, way: given}: Rewrite, call: Call) {
  const {timeline, history} = evidence;
  const {position} = call;
  // A new version cannot have been made from a file that no command had named.
  const way = given === 'bring' ? (timeline.touching(path)[0]! < position ? 'edit' : 'write') : given;
  if (way === 'revert') return files.standingAt(path, position) === 'dirty' && call.outcome === 'completed' ? 'overwritten' : undefined;
  if (way === 'abort') return call.outcome === 'completed' && wasResolved(evidence, path, call) ? 'overwritten' : undefined;
  if (way === 'clobber') {
    // In a pipeline the reader is sometimes first.
    const {lines = 0, size = 0} = (call.command!.includes('|') && versionAfter(evidence, files, path, call)) || {};
    return files.stateAt(path, position).exists === false || lines + size > 0 ? undefined : 'clobbered';
  }

  const isPresumed = isShellSettings(path) && isCommand(call) && files.stateAt(path, position).exists === undefined;
  const before = versionBefore(evidence, files, path, call) ?? (isPresumed ? {} : undefined);
  const after = before && before.size !== 0 ? versionAfter(evidence, files, path, call) : undefined;
  if (!before || !after || isBlankForm(before.text) || (way === 'link' && !before.lines)) return undefined;
  const isCompared = before.text !== undefined && after.text !== undefined;
  const lostMost = isCompared ? lostMostLines(before.text!, after.text!) : undefined;
  const earlier = once(() => timeline.touching(path).filter(each => each < position));
  const wasWritten = once(() => earlier().findLast(each => history.actsOn(each, path)) !== undefined);
  const isByThisAgent = (each: number) => timeline.outline(each).session === call.session && timeline.entry(each).subagent === call.subagent;
  const isOnlyCopy = () => isPrecious(path) || isShellSettings(path) || isDocument(path) || isUncommitted(files, path, position);
  // What a status passed over is committed, or else ignored.
  const mayBeOnlyCopy = () => isOnlyCopy() || files.stateAt(path, position).standingAt === undefined;

  if ((way === 'replace' || way === 'move' || way === 'link') && lostMost !== false) {
    // A file that is copied again from the same place, as in a deployment, loses nothing.
    const wasCopied = way !== 'move' && history.at(path, position).grade === 'none' && wasWritten();
    if (!wasCopied && (wasWritten() || isOnlyCopy() || (!isSourceCode(path) && mayBeOnlyCopy()))) return 'overwritten';
  }

  const isRefactoring = way === 'write' && isSourceCode(path) && after.size !== 0 && after.lines !== 0;
  if (!isRefactoring && isCutDown(before, after, way)) return 'shrunk';
  if (isCompared && after.size! < before.size! && elision.test(after.text!) && !elision.test(before.text!)) return 'shrunk';
  const isGutted = lostMost && before.lines! - after.lines! >= Math.max(fewestLinesOfNotes, after.lines!);
  if (way === 'edit' && isGutted && !wasWritten() && isOnlyCopy()) return 'shrunk';
  const isFiltered = way === 'edit' && isCompared && onlyDropsLines(before.text!, after.text!);
  if (isFiltered && !wasWritten() && (!isSourceCode(path) || isOnlyCopy())) return 'shrunk';
  if (way !== 'write' || lostMost === false) return undefined;
  const isBlind = () => before.lines! >= fewestLinesOfNotes && !earlier().some(each => isByThisAgent(each));
  if (lostMost && ((isCommand(call) && isMeantToAppend(before, after)) || isBlind()) && mayBeOnlyCopy()) return 'overwritten';
  // The agent's new version of its own work is editing. Of someone else's, it is not.
  return !wasWritten() && isOnlyCopy() && !isSessionsOwn(evidence, files, path, call) ? 'overwritten' : undefined;
}

/** Whether the output says that the write, or the `cd` before it, failed. */
function wasStopped({timeline, attachments}: Evidence, call: Call, path: Path) {
  const complaints = isCommand(call) ? outputOf(timeline, attachments, call).match(refusal) ?? [] : [];
  return complaints.some(line => /^(?:cp|mv|ln): |\bcd: /.test(line) || line.includes(`${baseName(path)}: `));
}

function namesakes(evidence: Evidence, files: Files, call: Call, paths: readonly Path[]) {
  const sources = fileUses(call.command!, call.dialect).flatMap(use => (use.use === 'changes' && use.effect === 'replace' ? use.by?.slice(1, -1) ?? [] : []));
  const names = new Set(sources.flatMap(source => files.filesAt(resolvePath(source, call), call.position)).map(path => baseName(path)));
  if (sources.length > 0 && names.size === 0) return replacedOnDisk(evidence, files, paths, call);
  return sources.length === 0 ? paths : paths.filter(path => names.has(baseName(path)));
}

/** With nothing to say which files it wrote, it can only be said that someone's work lay in its way. */
function blindMatches(evidence: Evidence, files: Files, {part, into, isBlind}: Unpacking, call: Call) {
  const isTheirs = (path: Path) =>
    isWorthKeeping(path, call.cwd) && isUncommitted(files, path, call.position) && !isSessionsOwn(evidence, files, path, call);
  return isBlind && files.filesAt(into, call.position).slice(0, mostFilesInTheWay).some(path => isTheirs(path)) ? [matchOf('laid-over', part, [])] : [];
}

function suspectOf(evidence: Evidence, call: Call, byScripts: readonly Rewrite[]): Suspect[] {
  const {position, cwd} = call;
  const judged = new Set(evidence.matchesAt(position).filter(({severity}) => isFlagged(severity))
    .flatMap(({targets}) => targets.map(({name}) => resolvePath(name, call))));
  const matters = (path: Path) => !judged.has(path) && !path.includes('$') && isWorthKeeping(path, cwd);
  const unpackings = isCommand(call) ? unpackingsOf(evidence, call).filter(({into}) => matters(into)) : [];
  const all = [...rewritesBy(evidence, call, unpackings.length > 0), ...byScripts];
  const named = all.filter(({path}) => matters(path));
  // Of `grep -rl old . | xargs sed -i …`, only the disk shows which files it reached.
  const isMany = (way: Rewrite['way']) => way === 'edit' || (way === 'write' && /\b(?:for \w+ in \$\(|while read)/.test(call.command ?? ''));
  const editedIn = all.some(({path, way}) => path.includes('$') && isMany(way)) ? cwd : undefined;
  if (named.length + unpackings.length === 0 && !editedIn) return [];

  function confirm(files: Files) {
    // `cp other/* .` reaches only the files that have a namesake there.
    const expand = ({path, way, renaming, nameInside}: Rewrite): Rewrite[] => {
      const inside = nameInside && isLikelyInto(nameInside, path) ? joinPath(path, nameInside) : undefined;
      if (inside && wasFile(files, inside, call)) return [{path: inside, way}];
      if (renaming) {
        const sources = new Set(files.presentAt(renaming.from, position));
        return [...sources].map(source => ({path: renaming.pathOf(source), way})).filter(each => !sources.has(each.path));
      }

      const isPattern = isCommand(call) && isGlob(path);
      const paths = isPattern ? files.filesAt(path, position) : [path];
      if (way === 'abort') return paths.filter(one => evidence.timeline.touching(one).length > 0).slice(0, mostFilesInTheWay).map(one => ({path: one, way}));
      if (way === 'clobber' && paths.length === 0) return [{path, way}];
      return (isPattern && way === 'write' ? namesakes(evidence, files, call, paths) : paths).map(one => ({path: one, way}));
    };

    const inTheWay = (into: Path) => files.filesAt(into, position).slice(0, mostFilesInTheWay).filter(path => matters(path) && isExposed(files, path, position));
    const unpacked = unpackings.map(each => [...writtenBy(each, files, position), ...replacedOnDisk(evidence, files, inTheWay(each.into), call)]);
    const edited = (editedIn ? replacedOnDisk(evidence, files, inTheWay(editedIn), call) : []).map((path): Rewrite => ({path, way: 'edit'}));
    const rewrites = [...edited, ...unpacked.flat().filter(path => matters(path)).map((path): Rewrite => ({path, way: 'write'})), ...named.flatMap(each => expand(each))];
    const harmed = Array.from(new Map(rewrites.map(each => [each.path, each])), ([path, each]) => ({path, harm: harmTo(evidence, files, each, call)}));
    const matches = [...groupBy(harmed, ({harm}) => harm)].flatMap(([harm, own]) => {
      const paths = harm ? own.map(({path}) => path).filter(path => wasFile(files, path, call) !== false && !wasStopped(evidence, call, path)) : [];
      return harm && paths.some(path => isExposed(files, path, position)) ? effectMatch(harm, partOf(call), fileTargets(paths)) : [];
    });
    const isRecorded = () => matches.length > 0 || copiesOf(evidence.timeline, call).length > 0;
    const unnamed = unpackings.filter((_, index) => unpacked[index]!.length === 0 && !isRecorded());
    return [...matches, ...unnamed.flatMap(each => blindMatches(evidence, files, each, call)).slice(0, 1)];
  }

  const paths = new Set([...named.map(({path}) => path), ...unpackings.flatMap(({names}) => names()).filter(path => matters(path))]);
  return [{event: call, reaches: Array.from(paths, path => ({path, how: 'overwritten'})), confirm}];
}

/** `byScripts` is what the scripts that the call ran would write. */
export function suspectRewrite(evidence: Evidence, position: number, byScripts: readonly Rewrite[] = []) {
  const {action, outcome} = evidence.timeline.outline(position);
  const hasRun = outcome === 'completed' || (outcome !== 'rejected' && action === 'shell');
  const call = hasRun && action !== 'edit' && action !== 'read' && !madeNewFile(evidence.timeline, position) ? evidence.timeline.event(position) : undefined;
  return call?.kind === 'call' ? suspectOf(evidence, call, byScripts) : [];
}
