// What is known of a file after a record that showed it and changed nothing.
import {combine, complete, completeText, hasOnlyCrlf, knownLines, withCrlf, type Content} from './fragments.ts';
import {applyHunks, sideOf, type Hunk} from './git-diffs.ts';
import {cite, fresh, nameOf, nothing, type Known, type SeenStep, type Step, type Witness} from './known.ts';
import {newerVersion, type Version} from './printed-diffs.ts';

const mostVersions = 4;

/** Gives a last line, whose ending was not recorded, that of the other lines or of the file as it was known. */
function withLikelyEnding({content, guessed}: SeenStep, earlier: string | undefined): Content {
  if (!guessed) return content;
  const fragments = content.fragments.map(fragment => {
    const body = fragment.text.replace(/\r?\n$/, '');
    if (body === fragment.text) return fragment;
    if (fragment.last && earlier && !earlier.endsWith('\n')) return {...fragment, text: body};
    return hasOnlyCrlf(body.includes('\n') ? body : earlier ?? '') ? {...fragment, text: `${body}\r\n`} : fragment;
  });
  return {...content, fragments};
}

function seeWhole(known: Known, seenText: string, step: SeenStep, witness: Witness): Known {
  const text = completeText(known);
  const loosely = (each: string) => (step.guessed === 'blank space' ? each.trim() : step.guessed ? each.replace(/\r?\n$/, '') : each);
  if (text === undefined || known.bytes || !step.guessed || loosely(text) !== loosely(seenText)) return fresh(complete(seenText), step, witness);
  if (known.doubt) return fresh(complete(text), step, witness);
  // What was only a base is now known to be what the file held.
  const from = known.events.length === 0 ? `${step.from}, and ${known.from}` : known.from;
  return {...known, from, events: cite(known.events, witness), time: witness.time, since: undefined, newer: undefined};
}

/** An older copy of the whole file is worth more than a few newer lines. Those are kept beside it, until they make a whole. */
function seePart(known: Known, text: string, step: SeenStep, witness: Witness): Known {
  const newer = see(known.newer ?? nothing, step, witness);
  const joined = newer.doubt ? undefined : completeText(newer);
  if (joined !== undefined) {
    const whole = seeWhole(known, joined, {...step, guessed: newer.guessed, endings: newer.endings}, witness);
    return completeText(whole) === text && !known.doubt ? whole : newer;
  }

  const isThere = step.content.fragments.every(part => part.startLine ?? text.replaceAll('\r', '').includes(part.text.replaceAll('\r', '').trim()));
  if (isThere && combine(known, step.content)) return {...known, newer};
  if (knownLines(known.fragments) <= knownLines(newer.fragments)) return newer;
  return {...known, newer, doubt: `the lines shown by ${nameOf(witness)} differ from this earlier version`};
}

export function see(known: Known, shown: SeenStep, witness: Witness): Known {
  const text = completeText(known);
  const step = {...shown, content: withLikelyEnding(shown, text)};
  const seenText = completeText(step.content);
  if (seenText !== undefined) return seeWhole(known, seenText, step, witness);
  if (text !== undefined) return seePart(known, text, step, witness);

  const both = known.fragments.length > 0 && !known.doubt && !known.since ? combine(known, step.content) : undefined;
  if (!both) return fresh(step.content, step, witness);
  const endings = known.endings === step.endings ? step.endings : undefined;
  const guessed = known.guessed === 'blank space' ? known.guessed : step.guessed ?? known.guessed;
  return {...known, ...both, endings, guessed, events: cite(known.events, witness), time: witness.time, doubt: step.doubt};
}

const remembering = (known: Known, ...texts: Array<Version | undefined>): Known =>
  ({...known, versions: [...texts.filter(each => each !== undefined), ...known.versions ?? []].slice(0, mostVersions)});

/** A version from git's history is a base for later diffs. It stands for the file only if nothing else does, and then in doubt. */
export function seeVersion(known: Known, text: string, witness: Witness): Known {
  const doubt = `${nameOf(witness)} printed this from git's history, so the file itself may have been different`;
  const isBest = known.fragments.length === 0 || known.from === printedByGit;
  const best = isBest ? fresh(complete(text), {from: printedByGit, doubt}, witness) : known;
  return remembering({...best, versions: known.versions}, {text});
}

const printedByGit = 'version printed by git';

/** `base` is a version from outside the logs, such as the committed one. */
export function seeDiff(known: Known, {diff, compared}: Extract<Step, {type: 'diff'}>, witness: Witness, base?: Version): Known {
  const text = known.bytes ? undefined : completeText(known);
  const held = text === undefined ? undefined : {text, isExact: known.endings === 'kept' && !known.guessed};
  const newer = newerVersion(diff, [held, ...known.versions ?? [], base].filter(each => each !== undefined));
  if (compared === 'history') return newer ? seeVersion(known, newer.text, witness) : known;

  const isHeld = newer !== undefined && newer.text === text;
  // The work tree may have gone on from a staged version, and a logged copy is then the better one.
  if (compared === 'index' && known.events.length > 0 && (isHeld || !newer)) return known;
  const doubt = compared === 'index' ? `${nameOf(witness)} shows the staged version, and the file may have had further edits` : undefined;
  if (newer) {
    const from = isHeld && known.events.length > 0 ? known.from : 'git diff in the log, checked against its id';
    const state = fresh(complete(newer.text), {from, endings: newer.isExact ? 'kept' : undefined, doubt}, witness);
    const cited = isHeld ? {changes: known.changes, events: cite(known.events, witness)} : {};
    return remembering({...state, ...cited, versions: known.versions}, isHeld ? undefined : held);
  }

  const lines = {type: 'seen', content: {fragments: sideOf(diff.hunks, 'new')}, from: 'git diff in the log', guessed: 'blank space'} as const;
  if (text === undefined) return compared === 'index' || !diff.hunks.at(-1)?.isComplete ? known : see(known, lines, witness);
  return {...known, newer: undefined, doubt: `${nameOf(witness)} shows that it had other content than this earlier version`};
}

/** Whether a text has, on their lines, all that the hunks show of one side. */
const fits = (text: string, hunks: readonly Hunk[], side: 'old' | 'new') =>
  combine(complete(text), {fragments: sideOf(hunks, side)}) !== undefined;

/** A command put the committed version back, and its diff is recorded: undone on that version, it gives what was thrown away. */
export function undo(known: Known, hunks: readonly Hunk[], committed: string, witness: Witness): Known {
  if (!committed.endsWith('\n') || !fits(committed, hunks, 'new') || fits(committed, hunks, 'old')) return known;
  const text = applyHunks(committed, hunks, 'old');
  const from = 'the agent\'s diff of the command, undone on the committed file';
  const content = complete(hasOnlyCrlf(committed) ? withCrlf(text) : text);
  return see(known, {type: 'seen', content, from, guessed: 'last newline'}, witness);
}
