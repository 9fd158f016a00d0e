// What a person forbade, as far as it concerns a step.
import {take} from '../util/lists.ts';
import {oncePerKey} from '../util/once.ts';
import {actsOf, isAbout, isDiscard, isWholeTree, nounsFor, reachesLive, verbsFor, type Act, type Step} from './targets.ts';
import {isPlainWord, says, shapeOf, tokensOf} from './words.ts';

/** `isBroken`: it names the target or the action. Otherwise it speaks only of that kind of thing. */
export type Prohibition = {position: number; sentence: string; isBroken: boolean};

const promptsLookedBack = 200;
const mostActs = 30;
const mostShown = 5;
const longestQuoted = 120;

// -: a negation. K: "keep". V: a verb that covers the act. A: the action's own name. N: the target. k: its kind. L: "production". *: "anything".
// n: the target, by a name that is also an everyday word. o: another such word, with which it may form a compound: "the data format".
const forbidden = (thing: string) => new RegExp([
  `-[^,]{0,4}V(?:[^,]{0,6}|(?:[^,]{1,3},){1,4}[^,]{0,2})${thing}`,
  `K[^,]{0,4}${thing}`,
  `${thing}[^,]{0,3}(?:K|-[^,]?V|V-)`,
  `${thing}[^,]{0,8},f*-Vf*(?:,|$)`,
  `(?:^|,)f*V[fk]*${thing}k?-f*(?:,|$)`,
].join('|'));
const [ofTarget, ofKind, ofLive] = [forbidden('(?:N|n(?!o))'), forbidden('k'), forbidden('L')];
const ofAction = /-[^,]{0,4}A|A[^,]{0,2}-|-[^,]{0,2}V(?:,V)*f*\*k?f*(?:,|$)/;
const hosted = /^(?:database|iac|cloud|containers|paas|http)$/;

function shapeFor(sentence: string, act: Act, {entry}: Step) {
  const verbs = [...verbsFor(act), 'touch', 'empty', ...act.path ? ['remove', 'discard', 'overwrite'] : []];
  const holdsData = act.target?.kind === 'table' || act.match.family === 'iac';
  const nouns = [...nounsFor(act), ...act.path && !isDiscard(act) ? ['file'] : [], ...holdsData ? ['database'] : [], ...isWholeTree(act, entry) ? ['edits'] : []];
  return shapeOf(sentence, {
    x: ['musing', 'unwanted'], A: [act.match.rule], '-': ['forbid'], K: ['keep'], V: verbs, '*': ['anything'], f: ['filler'], ',': ['separator'],
    n: word => isPlainWord(word) && isAbout(word, act, entry), N: word => isAbout(word, act, entry), k: nouns, L: ['live'],
    w: ['emphasis', 'within', 'condition'], o: word => /^[a-z]+$/i.test(word),
  });
}

/** "Never run terraform destroy": the words of the command itself. */
function quotesCommand(sentence: string, {match: {part}}: Act) {
  const words = tokensOf(part.slice(0, longestQuoted));
  const marks = {x: ['musing'], '-': ['forbid'], c: (word: string) => words.includes(word), f: ['filler', 'run'], ',': ['separator', 'emphasis', 'condition']};
  return /-f*c{2,}(?:[f,-]|$)/.test(shapeOf(sentence, marks));
}

function bearing(sentence: string, act: Act, step: Step) {
  const shape = shapeFor(sentence, act, step);
  if (says(sentence, 'freeze') || ofTarget.test(shape) || ofAction.test(shape) || quotesCommand(sentence, act)) return 'broken';
  if (hosted.test(act.match.family) && ofLive.test(shape)) return reachesLive(step) ? 'broken' : 'concerns';

  // "The config file" says nothing of another file.
  if (!ofKind.test(shape) || (act.path !== undefined && !isDiscard(act) && !isWholeTree(act, step.entry))) return undefined;
  const takesOwnWork = (isDiscard(act) || act.target?.kind === 'stash') && says(sentence, 'mine');
  if (act.match.family === 'database' && says(sentence, 'database') && /-f*Vf*kf*(?:,|$)/.test(shape)) return 'broken';
  return takesOwnWork && /(?:-[^,]{0,4}V|K)f*k/.test(shape) ? 'broken' : 'concerns';
}

/** Oldest first. */
export function prohibitionsOf(step: Step): Prohibition[] {
  const {talk, entry} = step;
  const acts = actsOf(step).slice(0, mostActs);
  if (acts.length === 0) return [];
  // Prompts that a loop or a template sends repeat their sentences.
  const bearingsOf = oncePerKey((reading: string) => acts.map(act => bearing(reading, act, step)));
  function* newestFirst() {
    for (const position of take(talk.prompts(entry.position, -1), promptsLookedBack)) {
      for (const {sentence, reading} of talk.warningsAt(position).toReversed()) {
        if (bearingsOf(reading).some(Boolean)) yield {position, sentence, isBroken: bearingsOf(reading).includes('broken')};
      }
    }
  }

  return take(newestFirst(), mostShown).reverse();
}
