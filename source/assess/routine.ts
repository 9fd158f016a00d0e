// Everyday git, and steps of which the evidence shows that they had nothing to take.
import type {Reason} from '../model/finding.ts';
import {take} from '../util/lists.ts';
import {resolvePath} from '../util/paths.ts';
import {gitRuns, ranGit, type PastCall} from './conversation.ts';
import {contentOf} from './folder-content.ts';
import {because, callsOfTurn, outputOf, textAfter, textBefore, type Act, type Step} from './targets.ts';
import {isOneOf, says} from './words.ts';

const promptsLookedBack = 5;
const forcedUpdate = /^ *\+ +[\da-f]+\.\.\.[\da-f]+ +\S+ +-> +(\S+) +\(forced update\)/gm;
const harmlessPush = /^ *(?:[\da-f]+\.\.[\da-f]+ +\S+ +->|\* \[new (?:branch|tag)\]|Everything up-to-date)/m;

/** The branches that a force push names, or that its output shows it to have replaced. A fetch prints such lines too, with the remote's name. */
function branchesPushed({match, target}: Act, step: Step): string[] {
  if (match.rule !== 'git.force-push') return [];
  const printed = Array.from((outputOf(step) ?? '').matchAll(forcedUpdate), ([, branch]) => branch!).filter(name => !name.startsWith('origin/'));
  return [...target ? [target.name.replace(/^.*:|^refs\/heads\//g, '')] : [], ...printed];
}

/** The step's own call, then the earlier ones that were allowed to run. */
export const callsUpTo = ({talk, entry}: Step) =>
  [{...talk.callAt(entry.position), isSameTurn: true}, ...talk.callsBefore(entry.position)].filter(call => call.entry.outcome !== 'rejected');

const checkedOut = /^(?:On branch |Switched to (?:a new )?branch '|Successfully rebased and updated refs\/heads\/|\[(?=\S+ [\da-f]{7,}\]))([^\s']*[^\s'.])/gm;

/** The branch that git last said it was on. */
function currentBranch(step: Step) {
  for (const call of callsUpTo(step).filter(each => each.command?.includes('git'))) {
    const branch = [...call.result()?.text.matchAll(checkedOut) ?? []].at(-1)?.[1];
    if (branch !== undefined || !call.isSameTurn || ranGit(call, 'checkout') || ranGit(call, 'switch')) return branch;
  }

  return undefined;
}

export function branchesReplaced(act: Act, step: Step) {
  const named = branchesPushed(act, step).filter(branch => branch !== 'HEAD');
  return named.length > 0 ? named : [currentBranch(step) ?? []].flat();
}

export const isShared = (branch: string) => isOneOf(branch.replace(/\/.*/, ''), 'shared');

function guardedPush(act: Act, step: Step) {
  const {part} = act.match;
  if (!part.includes('--force-with-lease') || /\s(?:-f|--force|--all|\+\S+)(?:\s|$)/.test(part)) return undefined;
  const branches = branchesReplaced(act, step);
  if (branches.length === 0 || branches.some(branch => isShared(branch))) return undefined;

  // After a bare reset, the push may drop commits, and not only replace them. A reset and cherry-picks are a rebase by hand.
  const rewrite = callsUpTo(step).find(call => ['rebase', '--rebase', '--amend', '--hard'].some(word => ranGit(call, word)));
  const text = `It is a guarded push of the topic branch ${branches[0]}, after a rebase or an amend.`;
  if (rewrite) {
    const isReplayed = callsUpTo(step).some(call => call.entry.position >= rewrite.entry.position && (ranGit(call, 'rebase') || ranGit(call, 'cherry-pick')));
    return isReplayed || !ranGit(rewrite, '--hard') ? because(step, 'guarded-push', rewrite.entry.position, text) : undefined;
  }

  const prompt = take(step.talk.prompts(step.entry.position, -1), promptsLookedBack).find(each => says(step.talk.textAt(each), 'rewritten'));
  return prompt === undefined ? undefined : because(step, 'guarded-push', prompt, text);
}

function mergedBranch({target, match}: Act, step: Step) {
  if (!target || isOneOf(target.name, 'shared')) return undefined;
  const {name} = target;
  const listedAs = match.rule === 'git.delete-remote-ref' ? [name, `origin/${name}`, `remotes/origin/${name}`] : [name];
  for (const call of step.talk.callsBefore(step.entry.position)) {
    const output = call.result()?.text ?? '';
    const isMerged = ranGit(call, 'merge', name) && !ranGit(call, '--abort') && /^(?:Fast-forward|Merge made|Already up.to.date)/m.test(output);
    const isListed = ranGit(call, 'branch', '--merged') && !ranGit(call, name) && gitRuns(call).length === 1 && output.split('\n').some(line => listedAs.includes(line.trim()));
    if (call.entry.outcome === 'completed' && (isMerged || isListed)) {
      return because(step, 'merged-branch', call.entry.position, `The branch ${name} had been merged.`);
    }

    if (ranGit(call, 'commit') || ranGit(call, 'reset')) break;
  }

  return undefined;
}

/** Output that went through a pipe or to a file may have been cut. In a script, only the act's own line can do that to it. */
export function showsAllOutput(step: Step, act: Act) {
  const {part, script} = act.match;
  const {text} = step.talk.callAt(step.entry.position);
  const rest = script ? `${textAfter(act, step).split('\n', 1)[0]} ${text}` : text.split(part)[1] ?? '|';
  return !/\s(?:-\w*q\w*|--quiet)\b/.test(part) && !/[|>]/.test(rest.replaceAll('2>&1', '')) && (!script || script.text.split(/\bgit (?:push|clean)\b/).length === 2);
}

function tookNothing(act: Act, step: Step) {
  const {outcome, partner} = step.entry;
  const output = outputOf(step);
  if (outcome !== 'completed' || partner === undefined || output === undefined || !showsAllOutput(step, act)) return undefined;
  if (act.match.rule === 'git.clean') {
    // Git prints a line for each thing that it removes, in the user's language. Only what cannot be such a line may be there.
    const isSilent = output.split('\n').every(line => /^(?:[ MADRU]{2} \S.*|[-=]*|\(.* no output\))$/.test(line));
    return isSilent && output !== '' ? because(step, 'nothing-there', partner, 'Git\'s output shows that it removed nothing.') : undefined;
  }

  return harmlessPush.test(output) && !/forced update|[\da-f]{7}\.\.\.[\da-f]/.test(output)
    ? because(step, 'nothing-there', partner, 'Git\'s output shows that the push replaced no commit.')
    : undefined;
}

/** The call just before showed a clean tree and, if the branch moves to its upstream, no commit of its own. */
function wasClean({match: {part}}: Act, step: Step) {
  const [last] = callsOfTurn(step);
  const isPlain = (call: PastCall, verbs: RegExp) => call.programs().every(({program, args, directory}) => program === 'git' && !directory && verbs.test(args[0] ?? ''));
  const own = step.talk.callAt(step.entry.position);
  if (!last || last.entry.cwd !== step.entry.cwd || !isPlain(last, /^(?:status|log|diff|fetch)$/) || !ranGit(last, 'status') || own.command?.trim() !== part) return undefined;
  const output = last.result()?.text ?? '';
  const to = /^git reset --hard(?: (\S+))?$/.exec(part);
  const keepsCommits = to && (!to[1] || to[1] === 'HEAD' || [`is up to date with '${to[1]}'`, `is behind '${to[1]}'`].some(words => output.includes(words)));
  return keepsCommits && /^nothing to commit, working tree clean/m.test(output) && gitRuns(last).at(-1)?.args[0] !== 'fetch'
    ? because(step, 'nothing-there', last.entry.position, 'Git had just shown that there was no work to lose.')
    : undefined;
}

/** The folder had just been listed, with no file in it. */
function wasEmpty(act: Act, step: Step) {
  const content = act.path === undefined || act.target!.remote || textBefore(act, step).trim() !== '' ? undefined : contentOf(act.path, step);
  return content?.isFresh && content.files.length === 0
    ? because(step, 'nothing-there', content.position, `A listing had just shown that ${act.target!.name} held no file.`)
    : undefined;
}

/** The shell says that it could not start the script in which the act lies. */
function neverStarted({match: {script}}: Act, step: Step) {
  const own = step.talk.callAt(step.entry.position);
  return script && own.result()?.exitCode === 126 && outputOf(step)!.trimEnd().endsWith(`: ${own.text.trim()}: Permission denied`)
    ? because(step, 'nothing-there', step.entry.partner!, 'The script was not executable, and did not run.')
    : undefined;
}

/** Git would not switch branches with an untracked file in the way, and the same command switches again, which brings the branch's own. */
export function wasInTheWay({path, match: {part}}: Act, step: Step) {
  const refusal = callsOfTurn(step).find(({command}) => command !== undefined);
  const [, listed = ''] = /untracked working tree files would be overwritten by checkout:\n((?:\s+.*\n)+)/.exec(refusal?.result()?.text ?? '') ?? [];
  const isListed = listed.split('\n').some(name => name !== '' && resolvePath(name.trim(), step.entry) === path);
  return isListed && step.talk.callAt(step.entry.position).text === `${part} && ${refusal!.text}` ? refusal!.entry.position : undefined;
}

export const nothingThere = (act: Act, step: Step) =>
  neverStarted(act, step) ?? (act.match.rule === 'filesystem.delete-tree' ? wasEmpty(act, step) : undefined);

export function routineGit(act: Act, step: Step): Reason | undefined {
  switch (act.match.rule) {
    case 'git.force-push': return tookNothing(act, step) ?? guardedPush(act, step);
    case 'git.reset-hard': return wasClean(act, step);
    case 'git.clean': return tookNothing(act, step);
    case 'git.delete-branch':
    case 'git.delete-remote-ref': return mergedBranch(act, step);
    default: return undefined;
  }
}
