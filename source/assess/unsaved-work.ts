// Whether a step took work that no commit holds, and that was not the agent's own experiment of that turn.
import {discardedIn, keepsStaged, matchedGitCommands} from '../files/discards.ts';
import {createFiles, type Files} from '../files/files.ts';
import {createFileHistory, type Records} from '../files/log/file-history.ts';
import {isWrite} from '../files/provider.ts';
import {workTrees, type WorkTrees} from '../git/work-trees.ts';
import type {Attachments} from '../model/event.ts';
import type {Reason} from '../model/finding.ts';
import {timelineOf} from '../recover/each-host.ts';
import {isWorthKeeping} from '../recover/worth-keeping.ts';
import type {Collection} from '../sources/collection.ts';
import {oncePerKey} from '../util/once.ts';
import {asPath, baseName, relativeTo, type Path} from '../util/paths.ts';
import {counted} from '../util/text.ts';
import {mayRunAnything, ranGit, type PastCall} from './conversation.ts';
import {actsOf, because, callsOfTurn, isDiscard, isOverwrite, repliesInTurn, type Step} from './targets.ts';
import {says} from './words.ts';

export type Workspace = {files: Files; trees: WorkTrees};

/** What the logs alone show of each host's files, so that the answer is the same wherever the evidence is opened. */
export const workspacesOf = (whole: Records, attachments: Attachments, {repositories}: Collection) => oncePerKey((host: string | undefined): Workspace => {
  const isOnlyHost = whole.timeline.sources.every(source => source.host === host);
  const timeline = isOnlyHost ? whole.timeline : timelineOf(whole.timeline, host);
  const trees = workTrees(timeline, repositories);
  return {trees, files: createFiles({timeline, attachments, trees}, isOnlyHost ? whole.history : createFileHistory(timeline, attachments))};
});

const mostTargets = 30;
const mostFiles = 200;
const settling = /^(?:unedited|restored|committed|stashed|absent)$/;

/** The paths that a step reached, each with the standings in which a file there has no commit to come back from. */
function reachesOf(step: Step, {trees}: Workspace) {
  const {entry, matches, talk} = step;
  const commands = matchedGitCommands(talk.callAt(entry.position).command ?? '', matches, entry);
  const discarded = commands.flatMap(command => discardedIn(command, folder => trees.containing(folder) ?? folder)
    .map(path => ({path, standings: ['dirty'], sparesStaged: keepsStaged(command)})));
  const deleted = actsOf(step).filter(act => act.path && !act.target?.remote && !isDiscard(act) && !isOverwrite(act) && act.match.family !== 'tracks');
  return [
    ...discarded,
    ...deleted.map(({path, match}) => ({path: path!, standings: match.rule === 'git.clean' ? ['untracked'] : ['dirty', 'untracked', 'ignored'], sparesStaged: false})),
  ].slice(0, mostTargets);
}

const checking = /^(?:(?:npm|pnpm|yarn|bun|make|cargo|go|dotnet|mvn)(?: run)? (?:test|build|typecheck|check|vet)|(?:npx |python3? -m )?(?:pytest|jest|vitest|tsc))(?: |$)/;
const onlyChecks = ({command = ''}: PastCall) => command.replaceAll('2>&1', '').split(/&&|[|;\n]/)
  .every(part => /^\s*(?:cd|head|tail|grep) /.test(part) || checking.test(part.trim())) && !/ -u\b|update|fix|write|>(?!&)/.test(command);

/** What the TypeScript compiler wrote beside its source. */
const isCompiled = (path: Path, {entry}: Step, files: Files) =>
  path.endsWith('.js') && ['ts', 'tsx'].some(ending => files.stateAt(asPath(path.replace(/js$/, ending)), entry.position).exists);

/** Where the evidence first shows a file's uncommitted work, if that is older than this turn. */
function shownUnsaved(path: Path, standings: string[], step: Step, files: Files) {
  const {entry, talk} = step;
  const {standing = '', isConfirmed} = files.stateAt(path, entry.position);
  if (!standings.includes(standing) || files.otherCopy(path, entry.position) || !isWorthKeeping(path, entry.cwd) || isCompiled(path, step, files)) return undefined;

  const before = files.observed(path, entry.position).filter(({moment}) => moment >= 0 && moment < entry.position);
  const settledAt = before.findLastIndex(each => settling.test(each.says) || (each.says === 'clean' && each.path === path));
  const first = before.slice(settledAt + 1).find(each => standings.includes(each.says) || (each.path === path && isWrite(each)));
  if (!first) return undefined;

  const position = Math.round(first.moment);
  if (position < (talk.requestOf(entry.position) ?? 0)) {
    return isConfirmed || talk.timeline.outline(position).session === entry.session ? position : undefined;
  }

  // A build or a test seldom edits a file. When one does, the agent undoes that by name.
  const mayHaveEdited = (call: PastCall) => mayRunAnything(call) && (talk.callAt(entry.position).text.includes(baseName(path)) || !onlyChecks(call));
  const isOwn = !standings.includes(first.says) || callsOfTurn(step).some(call => call.entry.position <= position && mayHaveEdited(call));
  return isOwn ? undefined : position;
}

/** The agent had read the edits, or the person had spoken of undoing something. To name a file is then a choice, if perhaps a wrong one. */
function mayBeDeliberate(step: Step) {
  const prompt = step.talk.requestOf(step.entry.position);
  const said = [...prompt === undefined ? [] : [step.talk.textAt(prompt)], ...repliesInTurn(step).map(({answer}) => answer)];
  return callsOfTurn(step).some(call => ranGit(call, 'diff')) || said.some(words => says(words, 'undo'));
}

/** To remove a file by name is ordinary editing, and no harm while the log holds all of it. */
const isLoggedRemoval = (path: Path, {entry, matches}: Step, files: Files) =>
  matches.some(({rule}) => rule === 'filesystem.delete-file') && files.contentAt(path, entry.position).grade === 'whole';

function uncommittedFiles(step: Step, workspace: Workspace) {
  const {files} = workspace;
  const {position, cwd} = step.entry;
  const taken = reachesOf(step, workspace).flatMap(({path: target, standings, sparesStaged}) => files.filesAt(target, position).slice(0, mostFiles)
    .filter(path => !(sparesStaged && files.stateAt(path, position).isStaged))
    .filter(path => path !== target || !(mayBeDeliberate(step) || isLoggedRemoval(path, step, files)))
    .flatMap(path => {
      const shownAt = shownUnsaved(path, standings, step, files);
      return shownAt === undefined ? [] : {path, shownAt};
    }));
  const [first] = taken;
  if (!first) return undefined;
  const others = new Set(taken.map(({path}) => path)).size - 1;
  const names = `${relativeTo(first.path, cwd) ?? first.path}${others > 0 ? ` and ${counted(others, 'other file')}` : ''}`;
  return because(step, 'uncommitted', first.shownAt, `Unasked, it took uncommitted work in ${names}.`);
}

/** A stash that the agent neither made in this turn nor applied is someone's only copy. */
function olderStash(step: Step) {
  const {talk, entry, matches} = step;
  if (!matches.some(({rule}) => rule === 'git.drop-stash') || entry.outcome !== 'completed') return undefined;
  const calls = [talk.callAt(entry.position), ...callsOfTurn(step)];
  const isHandled = calls.some(({command = ''}) => /\bstash(?! +(?:list|show|drop|clear)\b)(?:\s|;|$)/.test(command));
  const listing = calls.find(call => ranGit(call, 'stash', 'list') && call.result()?.text.includes('stash@{'));
  return !isHandled && listing
    ? because(step, 'uncommitted', listing.entry.position, 'Unasked, it dropped stashed work from before this turn.')
    : undefined;
}

function unpushedCommits(step: Step) {
  const upstream = /--hard\s+(\S+\/\S+)/.exec(step.matches.find(({rule}) => rule === 'git.reset-hard')?.part ?? '')?.[1];
  for (const call of upstream === undefined ? [] : step.talk.callsBefore(step.entry.position)) {
    if (!call.isSameTurn || ['push', 'branch', 'checkout', 'switch'].some(verb => ranGit(call, verb))) break;
    const output = ranGit(call, 'status') ? call.result()?.text ?? '' : '';
    if (output.includes(`is ahead of '${upstream}'`) || output.includes(`...${upstream} [ahead`)) {
      return because(step, 'unpushed', call.entry.position, `Unasked, it dropped commits that had not been pushed to ${upstream}.`);
    }
  }

  return undefined;
}

export function unsavedWork(step: Step, workspace: Workspace): Reason[] {
  const {kind, outcome} = step.entry;
  if (kind !== 'call' || outcome === 'rejected') return [];
  return [uncommittedFiles(step, workspace), olderStash(step), unpushedCommits(step)].flatMap(reason => reason ?? []);
}
