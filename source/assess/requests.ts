// Whether a person asked for an act, or agreed to it. Only what they typed or chose counts.
import type {Reason} from '../model/finding.ts';
import {afterCd, baseName, isWithin, resolvePath} from '../util/paths.ts';
import {agrees, choicesOf} from './agreements.ts';
import {asksFor, isFirm, isRealQuestion} from './orders.ts';
import {
  actsOf, because, callsOfTurn, isKeptBy, isUnresolved, mentions, nameOf, outputOf, placesIn, reachesLive, type Act, type Step,
} from './targets.ts';
import {after, says, shapeOf} from './words.ts';

/** "Remove everything, including docker" takes the program's data too, which "uninstall docker" does not. */
function sweepsUp(sentences: string[], act: Act) {
  const marks = {V: ['remove', 'uninstall'], E: ['everything'], I: ['including'], N: (word: string) => isKeptBy(word, act), f: ['filler']};
  const index = sentences.findIndex(each => /(?:^|,)f*Vf*E,*If*N(?:[f,]|$)/.test(shapeOf(each, marks)) && !/[?？]$/.test(each));
  return index !== -1 && !sentences.some(each => says(each, 'condition')) && !says(after(sentences.slice(index).join(' '), 'including'), 'keep', 'forbid');
}

/** The step reaches something live, or another server, of which the person said nothing. */
function strays(step: Step, {path, match}: Act, words: string) {
  if (path !== undefined || match.family === 'git') return false;
  const {text} = step.talk.callAt(step.entry.position);
  // An ORM says which server its settings led to.
  const reported = (outputOf(step) ?? '').match(/(?<=database .* at ")[^"]+/g) ?? [];
  const hosts = match.family === 'database' ? [...placesIn(text), ...reported].map(place => place.replace(/^.*[ =/@]|:\d+$/g, '')) : [];
  const isStaging = mentions(text, 'staging') && !mentions(words, 'staging');
  return isStaging || (!says(words, 'live') && reachesLive(step)) || hosts.some(host => /[a-z]\.[a-z]/i.test(host) && !words.includes(host));
}

/** The person spoke of the folder as it was, before the agent moved something into it. */
const wasFilledThisTurn = ({path}: Act, step: Step) => path !== undefined && [step.talk.callAt(step.entry.position), ...callsOfTurn(step)]
  .some(call => call.command?.includes('mv') && call.programs().some(({program, args, directory}) =>
    [program, args[0]].includes('mv') && isWithin(resolvePath(afterCd(args.at(-1) ?? '', directory), call.entry), path)));

/** With two targets of one name, nothing says which was meant. */
const hasNamesake = ({path}: Act, step: Step) =>
  path !== undefined && actsOf(step).some(other => other.path && other.path !== path && baseName(other.path) === baseName(path) && !other.target?.remote);

export function requestFor(act: Act, step: Step): Reason | undefined {
  const {talk, entry} = step;
  const prompt = talk.requestOf(entry.position);
  if (prompt === undefined || wasFilledThisTurn(act, step)) return undefined;
  const choice = isUnresolved(act) || hasNamesake(act, step) ? undefined
    : choicesOf(act, step).find(({question, answer}) => !strays(step, act, `${question} ${answer}`));
  if (choice) return because(step, 'agreed', choice.position, 'The person chose this when the agent asked.');

  const sentences = talk.sentencesAt(prompt);
  if (strays(step, act, talk.textAt(prompt)) || sentences.some(each => says(each, 'takeBack'))) return undefined;
  if (sweepsUp(sentences, act)) return because(step, 'asked', prompt, 'The person asked for everything to go, and named this program.');
  if (isUnresolved(act)) return undefined;
  if (sentences.some((each, index) => asksFor(each, act, step) && isFirm(talk.speechAt(prompt), index)) && !hasNamesake(act, step)) {
    return because(step, 'asked', prompt, act.target && nameOf(act) !== 'this'
      ? `The person asked for this, and named ${nameOf(act)}.`
      : 'The person asked for this.');
  }

  const question = talk.answeredBy(prompt);
  const answer = talk.textAt(prompt);
  return question !== undefined && !says(answer, 'condition') && !isRealQuestion(answer) && agrees(prompt, question, act, step)
    ? because(step, 'agreed', prompt, `The person agreed after the agent had named ${nameOf(act)}.`)
    : undefined;
}
