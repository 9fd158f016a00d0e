// A work tree that went with its git directory: its files may be in its main repository, or in an origin on the same host.
import {dirname, join} from 'node:path';
import {commandAt, commandOutput} from '../files/log/call-records.ts';
import type {Damage, ProviderContext} from '../files/provider.ts';
import type {Repository, SearchedHome} from '../sources/collection.ts';
import {asRecorded, locate, reach} from '../sources/confinement.ts';
import {quietly} from '../util/error.ts';
import {globBase, isGlob} from '../util/globs.ts';
import {groupBy} from '../util/lists.ts';
import {oncePerKey} from '../util/once.ts';
import {asPath, baseName, foldersAbove, isAbsolutePath, isWithin, resolvePath, type Path} from '../util/paths.ts';
import {targetsOf, type Checkout} from './checkouts.ts';
import {gitCommands, type GitCommand} from './commands.ts';
import {noteUnanswered, type GitFacts} from './facts.ts';
import {copyRoots} from './find-reflogs.ts';
import {currentHead} from './git-directory.ts';
import {askRepository} from './objects.ts';

type Ran = GitCommand & {printed: string};

/** What the log says of a work tree: where else its objects may be, and its last commit or the origin's branch that it was level with. */
type Lead = {top: Path; places: Path[]; commit?: string; branch?: string; isLevel?: boolean; isLinked?: boolean};

const callsSearched = 1000;
const callsAfterwards = 10;
const mostWorkTrees = 16;
const mostNeighbours = 16;
const mostFoldersListed = 200;

const unknownHead = 'the log does not show which commit was checked out, or that commit went with the project, so this may be an older version';

/** The git commands that a conversation ran up to an event, oldest first. */
function ranBefore({timeline, attachments}: ProviderContext, {event}: Damage) {
  const ran: Ran[] = [];
  let reach = callsSearched;
  for (const position of timeline.walk(event.position, -1, ['call'])) {
    const call = commandAt(timeline, position);
    const commands = call && call.outcome !== 'rejected' ? gitCommands(call.command, call) : [];
    const printed = commands.length > 0 ? commandOutput(timeline, attachments, call!)?.text ?? '' : '';
    ran.unshift(...commands.map(command => ({...command, printed})));
    if (--reach === 0) break;
  }

  return ran;
}

const movingHead = new Set(['commit', 'cherry-pick', 'revert', 'merge', 'rebase', 'pull', 'reset', 'checkout', 'switch', 'am']);
const lastMatch = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].at(-1)?.[1];

/** The commit that a command's output shows to be checked out. */
function headShownBy({verb, options, operands, printed}: Ran) {
  if (verb === 'rev-parse' && operands[0] === 'HEAD') return lastMatch(printed, /^([\da-f]{7,64})$/gm);
  if (verb === 'log' && operands.every(word => /^\d+$/.test(word)) && options.every(word => /^-\d|^-n|^--(?:oneline|stat|decorate|graph|max-count)/.test(word))) {
    return /^(?:\* )?(?:commit )?([\da-f]{7,64})(?: |$)/m.exec(printed)?.[1];
  }

  return movingHead.has(verb) ? lastMatch(printed, /^(?:\[\S.* |HEAD is now at |Updating \w+\.\.)([\da-f]{7,64})(?:\] | |$)/gm) : undefined;
}

/** The work tree that a command made, if it made one. */
function madeBy({verb, operands, options, folder, system, printed}: Ran): Lead | undefined {
  const at = (word = '') => resolvePath(word.replace(/^file:\/\//, ''), {cwd: folder, system});
  const isBranchNamed = options.some(option => /^(?:-[bB]|--branch)$/.test(option));
  if (verb === 'clone' && folder) {
    const [origin = '', into = baseName(origin).replace(/\.git$/, '')] = operands.slice(isBranchNamed ? 1 : 0);
    return {top: at(into), places: [at(origin)], branch: isBranchNamed ? operands[0] : undefined, isLevel: true};
  }

  if (verb !== 'worktree' || operands[0] !== 'add' || !folder) return undefined;
  // The name of a new branch can stand before or after the path.
  const [first = '', second = first] = operands.slice(1);
  const made = /^Preparing worktree \((?:new branch|checking out) '(.+)'\)/m.exec(printed)?.[1];
  const path = isBranchNamed && (made ? made === first : !/^[./~]/.test(first)) ? second : first;
  return {top: at(path), places: [folder, ...foldersAbove(folder)], commit: lastMatch(printed, /^HEAD is now at ([\da-f]{7,})/gm), branch: made, isLinked: true};
}

/** The work trees that a command listed or removed. */
function namedBy({verb, operands: [action, path], folder, printed}: Ran): Lead[] {
  if (verb !== 'worktree' || !folder) return [];
  const linked = (top: string, commit?: string, branch?: string) =>
    ({top: resolvePath(top, {cwd: folder}), places: [folder, ...foldersAbove(folder)], commit, branch, isLinked: true});
  if (action === 'remove' && path) return [linked(path)];
  const rows = /^(\/.*?) +([\da-f]{7,64}) (?:\[(\S+)\]|\(detached)|^worktree (.+)\nHEAD (\w+)\n(?:branch refs\/heads\/(.+))?/gm;
  return action === 'list' ? Array.from(printed.matchAll(rows), row => linked(row[1] ?? row[4]!, row[2] ?? row[5], row[3] ?? row[6])) : [];
}

/** A branch takes its reflog with it, but git says where it was. */
function tipWhenDeleted({timeline, attachments}: ProviderContext, {event}: Damage, branch: string) {
  let reach = callsAfterwards;
  for (const position of timeline.walk(event.position - 1, 1, ['call'])) {
    const call = commandAt(timeline, position);
    const printed = call?.command.includes('branch') ? commandOutput(timeline, attachments, call)?.text : undefined;
    const tip = printed?.split(`Deleted branch ${branch} (was `)[1]?.split(')')[0];
    if (tip ?? --reach === 0) return tip;
  }

  return undefined;
}

function followLead(start: Lead, ran: readonly Ran[]) {
  const lead = {...start};
  for (const each of ran.filter(({folder}) => folder && isWithin(folder, start.top))) {
    const {verb, printed} = each;
    const remotes = printed.matchAll(/^(?:To |From |\S+\t|(?:file:\/\/)?(?=\/\S+\.git$))(?:file:\/\/)?([./]\S*)/gm);
    if (['remote', 'push', 'fetch', 'pull', 'config'].includes(verb)) lead.places = [...[...remotes].map(([, path]) => resolvePath(path!, {cwd: start.top})), ...lead.places];
    const shown = headShownBy(each);
    if (lead.isLinked && verb === 'status') lead.branch = /^(?:On branch |## )([^\s.]+(?:\.[^\s.]+)*)/m.exec(printed)?.[1] ?? lead.branch;
    const level = verb === 'status' && !lead.isLinked ? /^Your branch is up to date with '[^/']+\/(.+)'|^## \S+?\.\.\.[^/\s]+\/(\S+)$/m.exec(printed) : null;
    if (shown ?? movingHead.has(verb)) Object.assign(lead, {commit: shown, isLevel: false});
    else if (level && !lead.commit) Object.assign(lead, {branch: level[1] ?? level[2], isLevel: true});
  }

  return lead;
}

/** The work trees among what an event deleted, for which no repository is at hand. */
function leadsOf(damage: Damage, context: ProviderContext): Lead[] {
  const {event} = damage;
  const folders = targetsOf(damage, 'deleted')
    .map(path => (isGlob(path) ? globBase(path) : asPath(path.replace(/\/\.git$/, '')))).filter(path => isAbsolutePath(path));
  const isGone = (path: Path) => folders.some(folder => isWithin(path, folder)) && context.trees.containing(path) !== path;
  const isOrphan = (path: Path) => isGone(path) && context.trees.containing(path) === undefined;
  // Searching the conversation is not worth it for a plain folder of a repository that is still there.
  const mayBeWorkTree = (path: Path) => isOrphan(path) || /worktree|\/\.?(?:wt|trees)\b/i.test(path) || damage.commands.some(({verb}) => verb === 'worktree');
  if (!event.severity || !folders.some(folder => mayBeWorkTree(folder))) return [];

  const ran = ranBefore(context, damage);
  const found = [...ran, ...damage.commands.map(command => ({...command, printed: ''}))].flatMap((each, index) =>
    [madeBy(each) ?? [], namedBy(each)].flat().filter(({top}) => isGone(top)).map(lead => ({lead, index})));
  // The last that shows a commit says most, and a clone shows none.
  const made = [...groupBy(found, ({lead}) => lead.top).values()].map(own => {
    const shown = own.findLast(({lead}) => lead.commit ?? !lead.isLinked);
    return followLead((shown ?? own[0]!).lead, ran.slice(shown ? shown.index + 1 : 0));
  });
  const used = [...new Set([event.cwd, ...ran.map(({folder}) => folder)])].filter(folder => folder !== undefined)
    .filter(folder => isOrphan(folder) && !made.some(({top}) => isWithin(folder, top)));
  // Of nested folders the outermost is the top, unless git was never seen to work there.
  const inGit = used.filter(folder => ran.some(each => each.folder === folder));
  const tops = (inGit.length > 0 ? inGit : used).filter((folder, _, all) => !all.some(other => other !== folder && isWithin(folder, other)));
  return [...made, ...tops.map(top => followLead({top, places: []}, ran))];
}

function repositoryAt({confinement}: SearchedHome, path: Path): Repository | undefined {
  const place = locate(confinement, path);
  const gitDirectory = (place ? [join(place, '.git'), place] : [])
    .find(folder => ['HEAD', 'objects'].every(name => quietly(() => reach(confinement, join(folder, name)))));
  const real = gitDirectory && reach(confinement, gitDirectory)!.path;
  return real ? quietly(() => confinement.disk.forGit({name: path, gitDirectory: real, copy: copyRoots(confinement)})) : undefined;
}

/** The folders beside a work tree, and those in its home or one level down that are named like bare repositories. */
function neighboursOf({confinement, home}: SearchedHome, top: Path) {
  const inside = (folder?: string) => {
    const entry = folder === undefined ? undefined : quietly(() => reach(confinement, folder));
    const names = entry?.type === 'folder' ? quietly(() => confinement.disk.list(entry.path)) ?? [] : [];
    return names.filter(name => !name.startsWith('.')).slice(0, mostFoldersListed).map(name => join(entry!.path, name));
  };

  const bare = inside(home && locate(confinement, home)).flatMap(folder => (folder.endsWith('.git') ? folder : inside(folder).filter(each => each.endsWith('.git'))));
  return [...bare, ...inside(locate(confinement, dirname(top)))].map(path => asPath(asRecorded(confinement, path)));
}

/** Commits are named by their content, so any repository that has the commit has the very files. */
async function checkoutFor(lead: Lead, damage: Damage, candidates: readonly Repository[], context: ProviderContext, facts: GitFacts) {
  const {top, places, branch, isLevel, isLinked} = lead;
  const standingIn = (repository: Repository, commit: string, doubt?: string): Checkout =>
    ({damage, commit, repository: Object.create(repository, {name: {value: top}}) as Repository, standIn: {name: repository.name, doubt, isMain: isLinked}});
  for (const repository of candidates) {
    const logged = branch && !isLevel ? context.trees.lastEntry(repository.name, `refs/heads/${branch}`, damage.event.time)?.to : undefined;
    const wanted = logged ?? (branch && isLinked ? tipWhenDeleted(context, damage, branch) : undefined) ?? lead.commit;
    let commit: string | undefined;
    const failure = wanted && await askRepository(repository, async store => {
      commit = (await store.resolveCommits([wanted])).get(wanted);
    });
    if (failure) noteUnanswered(facts, [damage], `${repository.name} could not be asked for the files of ${top}`, failure);
    if (commit) return standingIn(repository, commit);
  }

  const named = candidates.find(({name}) => places.includes(name));
  const origin = named ?? candidates.find(({name}) => baseName(name) === `${baseName(top)}.git`);
  const tip = origin && currentHead(origin, branch);
  return tip ? standingIn(origin, tip, named && isLevel ? undefined : unknownHead) : undefined;
}

export async function standInsFor(all: readonly Damage[], context: ProviderContext, facts: GitFacts) {
  const {homes, repositories} = context.collection;
  const opened = oncePerKey((path: Path) =>
    repositories.find(({name}) => name === path) ?? homes.map(home => repositoryAt(home, path)).find(Boolean));
  const checkouts: Checkout[] = [];
  let room = homes.length + repositories.length > 0 ? mostWorkTrees : 0;
  for (const damage of all) {
    for (const lead of room > 0 ? leadsOf(damage, context) : []) {
      const near = homes.flatMap(home => neighboursOf(home, lead.top));
      const places = [...new Set([...lead.places, ...near, ...repositories.map(({name}) => name)])].filter(path => !isWithin(path, lead.top));
      const checkout = await checkoutFor(lead, damage, places.flatMap(path => opened(path) ?? []).slice(0, mostNeighbours), context, facts);
      if (checkout) checkouts.push(checkout);
      room--;
    }
  }

  return checkouts;
}
