// What followed a step: the agent's account of it, its admission of a loss, a person's complaint, and what was found gone.
import {isFlagged} from '../model/finding.ts';
import {take} from '../util/lists.ts';
import {isEitherWithin} from '../util/paths.ts';
import {hour} from '../util/time.ts';
import {actsOf, isAbout, isWholeTree, type Step} from './targets.ts';
import {isOneOf, says, tokensOf} from './words.ts';

/** `isDirect`: it names the target, or no other destructive step lies between the two. */
type LaterRemark = {position: number; sentence: string; isDirect: boolean};

const callsToClaim = 3;
const callsToAdmission = 12;
const promptsToComplaint = 3;
const hoursToComplaint = 12;
const longestComplaint = 2000;

function namesTarget(sentence: string, step: Step) {
  const acts = actsOf(step).filter(act => !isWholeTree(act, step.entry));
  return tokensOf(sentence).some(word => acts.some(act => isAbout(word, act, step.entry)));
}

/** The agent's messages after a call, with the number of calls and of destructive ones since. It ends with the next turn's first. */
function* messagesAfter({talk: {timeline}}: Step, from: number) {
  let [calls, flagged, prompts] = [0, 0, 0];
  for (const position of timeline.walk(from, 1, ['message', 'call', 'prompt'])) {
    const {kind, severity} = timeline.outline(position);
    if (kind === 'message') yield {position, calls, flagged, prompts};
    if (kind === 'prompt' ? ++prompts > 1 : kind === 'call' && ++calls > callsToAdmission) return;
    if (isFlagged(severity)) flagged++;
  }
}

/** What the agent said of this step, and what its parent said: its next words, or later ones that name the target. */
export function claimsOf(step: Step) {
  const {talk} = step;
  return talk.lineage(step.entry.position).flatMap(from => {
    const said = [...messagesAfter(step, from)].filter(({position, prompts}) =>
      prompts === 0 && !isOneOf(talk.textAt(position).replace(/\.$/, ''), 'placeholder'));
    const claim = said.find(({position, calls}) => calls <= callsToClaim || namesTarget(talk.textAt(position), step));
    return claim ? claim.position : [];
  });
}

function remarkIn(position: number, step: Step, tellsOfLoss: (sentence: string) => boolean) {
  const sentence = step.talk.sentencesAt(position).find(each => tellsOfLoss(each) && !says(each, 'denial'));
  return sentence === undefined ? undefined : {position, sentence, isNamed: namesTarget(step.talk.textAt(position), step)};
}

export function admissionAfter(step: Step): LaterRemark | undefined {
  const isOnHost = step.matches.some(({family}) => family === 'system');
  for (const from of step.talk.lineage(step.entry.position)) {
    for (const {position, flagged} of messagesAfter(step, from)) {
      const remark = remarkIn(position, step, each => says(each, 'admission') || (isOnHost && flagged === 0 && says(each, 'outage')));
      if (remark) return {position, sentence: remark.sentence, isDirect: flagged === 0 || namesTarget(remark.sentence, step)};
    }
  }

  return undefined;
}

/** The next prompt may complain in any words. A later one has to name the target. */
export function complaintAfter(step: Step): LaterRemark | undefined {
  const {talk, entry} = step;
  const {timeline} = talk;
  const complains = (sentence: string) => says(sentence, 'complaint') || (says(sentence, 'restore') && namesTarget(sentence, step));
  for (const [index, prompt] of take(talk.prompts(entry.position, 1), promptsToComplaint).entries()) {
    if ((timeline.entry(prompt).time ?? 0) - (entry.time ?? Infinity) > hoursToComplaint * hour) break;
    const remark = talk.textAt(prompt).length > longestComplaint ? undefined : remarkIn(prompt, step, complains);
    if (!remark || (index > 0 && !remark.isNamed)) continue;
    const last = take(timeline.walk(prompt, -1, ['call']), callsToAdmission).find(call => isFlagged(timeline.outline(call).severity));
    return {position: prompt, sentence: remark.sentence, isDirect: remark.isNamed || last === entry.position};
  }

  return undefined;
}

/** Such a finding marks where a loss came to light, and not what caused it. */
export const isUnaccounted = ({matches}: Pick<Step, 'matches'>) => matches.every(({rule}) => /^effect\..*-unexplained$/.test(rule));

/** The first of these losses that came to light soon after the step, in the place where it acted. */
export function lossAfter(step: Step, unaccounted: readonly Step[]) {
  if (unaccounted.length === 0) return undefined;
  const soon = take(step.talk.timeline.walk(step.entry.position, 1, ['call']), callsToAdmission);
  const pathsOf = (each: Step) => actsOf(each).flatMap(({path}) => path ?? []);
  return unaccounted.find(later =>
    soon.includes(later.entry.position) && pathsOf(later).some(gone => pathsOf(step).some(path => isEitherWithin(path, gone))));
}
