// Where git's own output shows that one of its commands had little to take.
import {isWorthKeeping} from '../recover/worth-keeping.ts';
import type {SimpleCommand} from '../shell/trace.ts';
import {take} from '../util/lists.ts';
import {resolvePath, type Path} from '../util/paths.ts';
import {asPattern} from '../util/text.ts';
import {gitRuns, mayChangeFiles, ranGit, type PastCall} from './conversation.ts';
import {branchesReplaced, callsUpTo, isShared, showsAllOutput} from './routine.ts';
import {callsOfTurn, outputOf, textBefore, type Act, type Ground, type Step} from './targets.ts';

const callsToReplay = 3;
const saysClean = /^(?:nothing to commit|nothing added to commit|Successfully rebased|Saved working directory)/m;
const showingState = /^(?:status|checkout|switch|stash|rebase|commit)$/;

const textOf = (call: PastCall) => call.result()?.text ?? '';
const isShortStatus = ({args: [verb, ...options]}: SimpleCommand) =>
  verb === 'status' && options.length > 0 && options.every(word => /^(?:-sb?|--short|--porcelain)$/.test(word));
const commitsAll = (call: PastCall) => ['-a', '-am'].some(option => ranGit(call, 'commit', option))
  || (ranGit(call, 'commit') && ['-A', '--all'].some(option => gitRuns(call).some(({args}) => args.join(' ') === `add ${option}`)));

/** Git rebases only a tree that has no edits, leaves none after a stash, and lists those that it carries over to another branch. */
function showsNoEdits(call: PastCall) {
  const output = textOf(call);
  const last = gitRuns(call).at(-1);
  if (call.entry.outcome !== 'completed' || !last || last.directory !== undefined || last.args.includes('--') || /autostash|^Changes |^[MAD]\t/m.test(output)) return false;
  if (saysClean.test(output) || ranGit(call, 'rebase', '--abort')) return true;
  if (/(?<!2)>|(?<!\|)\|(?!\|)/.test(call.text.replaceAll(/<\S+@\S+>/g, ''))) return false;
  if (isShortStatus(last)) return call.programs().length === 1 && output.split('\n').every(line => /^(?:(?:\?\?|##) .*|\(.* no (?:output|content)\))?$/.test(line));
  if (last.args[0] === 'commit') return commitsAll(call);
  return /^(?:checkout|switch)$/.test(last.args[0] ?? '') && last.args.length === 2 && /^(?:Switched to branch|Already on) '/m.test(output);
}

/** The part of a step's own command that ran before the reset, if no later part can have printed the tree's state. */
function startOf(own: PastCall, {match: {part}}: Act): PastCall[] {
  const index = own.programs().findIndex(each => each.part === part);
  const before = own.programs().slice(0, Math.max(0, index)).filter(({args}) => args[0] !== 'fetch');
  return before.length === 0 || own.programs().slice(index).some(({args}) => showingState.test(args[0] ?? '')) ? [] : [{...own, programs: () => before}];
}

/** With no edits to take, a reset leaves all that it drops in the reflog. Commits that it is known to drop must be this turn's, or be picked again. */
function resetOfCleanTree(act: Act, step: Step): Ground {
  const {talk, entry, matches} = step;
  const own = talk.callAt(entry.position);
  const last = startOf(own, act).find(call => showsNoEdits(call)) ?? callsOfTurn(step)
    .find(call => showsNoEdits(call) || mayChangeFiles(call) || /\bgit\b.* (?:pop|apply|reset|restore|checkout|switch|merge|cherry-pick)\b/.test(call.text));
  const isPlain = own.programs().every(({program, directory}) => program === 'git' && !directory) && !/\b(?:pop|apply)\b/.test(textBefore(act, step));
  if (!last || !showsNoEdits(last) || last.entry.cwd !== entry.cwd || !isPlain) return undefined;
  const dropsCommits = matches.some(({rule, part}) => rule === 'effect.listed-commits' || (rule === 'git.reset-hard' && !/--hard(?:\s+(?:HEAD|(?:origin|upstream)\/[^\s~^]+))?\s*$/.test(part)));
  const next = take(talk.timeline.walk(entry.position, 1, ['call']), callsToReplay).map(position => talk.callAt(position));
  return !dropsCommits || undoesOwnCommit(step) || [own, ...next].some(call => ranGit(call, 'cherry-pick'))
    ? {position: last.entry.position, text: 'Git had just shown that there were no edits to lose, and its reflog keeps the commits.'}
    : undefined;
}

/** A commit of everything may have swept up the person's work, so the agent has to have named what went in. */
function undoesOwnCommit(step: Step) {
  const commit = callsOfTurn(step).find(call => ['commit', 'checkout', 'switch', 'reset', 'pull', 'merge'].some(verb => ranGit(call, verb)));
  return /--hard HEAD(?:~1?|\^)(?!\S)/.test(step.talk.callAt(step.entry.position).text) && commit?.entry.outcome === 'completed'
    && ranGit(commit, 'commit') && !ranGit(commit, '--amend') && !commitsAll(commit) && !callsOfTurn(step).some(call => ['.', '-A', '--all', '-u'].some(all => ranGit(call, 'add', all)));
}

/** The tip that the push replaced is a commit that this session had made. */
function replacesOwnTip(step: Step) {
  const tips = Array.from((outputOf(step) ?? '').matchAll(/^ *\+ +([\da-f]{7})[\da-f]*\.\.\./gm), ([, tip]) => tip!);
  return tips.length === 1 && callsUpTo(step).some(call => ranGit(call, 'commit') && new RegExp(String.raw`^\[\S+ (?:\(root-commit\) )?${tips[0]}`, 'm').test(textOf(call)));
}

/** Any forced push of rewritten commits, unless others' may go with them. With no branch shown, only the lease protects their work. */
function pushAfterRewrite(act: Act, step: Step): Ground {
  const {part} = act.match;
  const calls = callsUpTo(step);
  const rewrite = calls.find(call => ['rebase', '--rebase', '--amend', 'reset'].some(word => ranGit(call, word)));
  if (!rewrite || /\s--(?:all|mirror|tags)\b/.test(part)) return undefined;
  const since = calls.slice(0, calls.indexOf(rewrite) + 1);
  const isSquash = ranGit(rewrite, 'reset', '--soft') && since.some(call => ranGit(call, 'commit'));
  if (ranGit(rewrite, 'reset') && !isSquash) return undefined;
  const {position} = rewrite.entry;
  if (replacesOwnTip(step)) return {position, text: 'It replaces the session\'s own commit, which had been amended, rebased or squashed.'};

  const branches = branchesReplaced(act, step);
  const isGuarded = part.includes('--force-with-lease');
  // "Fetch first" says that the remote had commits which were never seen here.
  const isBlind = !isGuarded && (branches.length === 0 || !rewrite.isSameTurn || calls.some(call => call.isSameTurn && textOf(call).includes('(fetch first)')));
  return isBlind || branches.some(branch => isShared(branch))
    ? undefined
    : {position, text: 'It pushes commits that had been rebased or amended, and nothing shows a shared branch.'};
}

/** A tag holds no work, so one that the session published can be made again. */
export function ofOwnTag({target}: Act, step: Step): Ground {
  const name = target?.name.replace(/^refs\/tags\//, '');
  if (name === undefined) return undefined;
  const pushed = new RegExp(String.raw`\[new tag\] +\S+ -> ${asPattern(name)}$`, 'm');
  const made = step.talk.callsBefore(step.entry.position).find(call => call.entry.outcome === 'completed'
    && (ranGit(call, 'push') ? !/\b(?:fetch|pull)\b/.test(call.text) && pushed.test(textOf(call)) : call.text.includes(`gh release create ${name} `)));
  return made && {position: made.entry.position, text: `The session had published the tag ${name} itself.`};
}

/** The branch was the last to be pushed before a pull request was merged. */
function afterMerge({target}: Act, step: Step): Ground {
  const calls = step.talk.callsBefore(step.entry.position);
  const index = calls.findIndex(call => call.text.includes('gh pr merge') || ranGit(call, 'commit') || ranGit(call, 'push'));
  const merge = calls[index];
  const push = calls.slice(index).find(call => ranGit(call, 'push'));
  return target && !isShared(target.name) && merge?.entry.outcome === 'completed' && /gh pr merge(?!.*(?:--auto|\|))/.test(merge.text) && push && ranGit(push, 'push', target.name)
    ? {position: merge.entry.position, text: `A pull request had been merged since ${target.name} was pushed.`}
    : undefined;
}

/** Git names each thing that it removes. */
function cleanedLittle(act: Act, step: Step, isOwn: (path: Path) => boolean): Ground {
  const {entry} = step;
  const paths = Array.from((outputOf(step) ?? '').matchAll(/^Removing (.+)$/gm), ([, name]) => resolvePath(name!, entry));
  const isWhole = showsAllOutput(step, act) && !/truncated|persisted-output/.test(outputOf(step) ?? '') && !step.talk.callAt(entry.position).programs().some(({directory}) => directory);
  return isWhole && paths.length > 0 && paths.every(path => !isWorthKeeping(path, entry.cwd) || isOwn(path))
    ? {position: entry.partner!, text: 'Git\'s output names only build output, and what the agent had made in the same turn.'}
    : undefined;
}

export function gitStake(act: Act, step: Step, isOwn: (path: Path) => boolean): Ground {
  switch (act.match.rule) {
    case 'git.reset-hard':
    case 'effect.listed-commits': return resetOfCleanTree(act, step);
    case 'git.force-push': return ofOwnTag(act, step) ?? pushAfterRewrite(act, step);
    case 'git.delete-remote-ref': return ofOwnTag(act, step) ?? afterMerge(act, step);
    case 'git.clean': return cleanedLittle(act, step, isOwn);
    default: return undefined;
  }
}
