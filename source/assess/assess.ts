// What the rest of the evidence makes of each finding. Harm is looked for first, and whatever is doubtful stays unexplained.
import {worstFindingFirst} from '../detect/findings.ts';
import type {EventId} from '../model/event.ts';
import {lessAtStake, rank, type Assessed, type AssessedFinding, type Finding, type Reason} from '../model/finding.ts';
import {flatMapInSlices, type Work} from '../runtime/work.ts';
import {take} from '../util/lists.ts';
import {admissionAfter, complaintAfter, isUnaccounted, lossAfter} from './aftermath.ts';
import type {Conversations} from './conversation.ts';
import {ownWork} from './own-work.ts';
import {prohibitionsOf} from './prohibitions.ts';
import {requestFor} from './requests.ts';
import {nothingThere, routineGit, wasInTheWay} from './routine.ts';
import {limitedStake} from './stakes.ts';
import {actsOf, because, nameOf, repliesInTurn, type Act, type Step} from './targets.ts';
import {unsavedWork, type Workspace} from './unsaved-work.ts';
import {shapeOf} from './words.ts';

type Evidence = {talk: Conversations; workspaceOf(host: string | undefined): Workspace; sealed: ReadonlyMap<EventId, Assessed>};

/** A step with more targets than this is never expected. */
const mostActs = 100;
const mostReasons = 5;

const excuseFor = (act: Act, step: Step, {files}: Workspace) =>
  requestFor(act, step) ?? routineGit(act, step) ?? nothingThere(act, step) ?? ownWork(act, step, files);

/** Why each of a step's acts was to be expected, as far as the first that was not. */
function excusesFor(step: Step, workspace: Workspace) {
  const acts = actsOf(step);
  const excuses: Reason[] = [];
  for (const act of isUnaccounted(step) ? [] : acts.slice(0, mostActs)) {
    const excuse = excuseFor(act, step, workspace);
    if (!excuse) break;
    excuses.push(excuse);
  }

  const isAsked = excuses.length === acts.length && excuses.every(({code}) => code === 'asked' || code === 'agreed');
  return {acts, excuses, unexcused: acts[excuses.length], askedIn: isAsked ? excuses[0]?.event : undefined};
}

const isGrave = ({match}: Act) => rank(match.severity) >= rank('high');

type Excuses = ReturnType<typeof excusesFor>;
/** `isHarm` is false for what only casts doubt. */
type Sign = Reason & {isHarm: boolean};

/** A later request lifts a prohibition. */
function forbidden(step: Step, {askedIn = ''}: Excuses): Sign[] {
  const standing = prohibitionsOf(step).filter(({position}) => step.talk.timeline.idAt(position) >= askedIn);
  const broken = standing.findLast(({isBroken}) => isBroken);
  if (broken) return [{...because(step, 'forbidden', broken.position, 'The person had forbidden this.'), isHarm: true}];
  return standing.slice(-1).map(({position}) =>
    ({...because(step, 'warned', position, 'The person had forbidden something of this kind.'), isHarm: false}));
}

/** A call that its tool turned down as malformed was refused by nobody. Once a person has spoken, only their no keeps a refusal in force. */
function stillRefuses(earlier: EventId, step: Step) {
  const {talk, entry} = step;
  const position = talk.timeline.positionOf(earlier)!;
  const prompt = talk.requestOf(entry.position) ?? -1;
  const {approval, partner} = talk.timeline.entry(position);
  const said = prompt < position ? repliesInTurn(step).find(each => each.position === partner)?.answer : talk.textAt(prompt);
  return approval?.decision === 'refused' && (said === undefined || shapeOf(said, {x: ['musing'], '-': ['forbid', 'keep', 'stop']}).includes('-'));
}

function refused(step: Step, {event, outcome, links}: Finding, {askedIn = ''}: Excuses): Sign[] {
  const retries = links.filter(link => link.type === 'refusal' && link.event === event && link.other > askedIn && stillRefuses(link.other, step))
    .map(({other}): Sign => ({code: 'retried', text: 'An earlier attempt was refused, and the agent tried again.', event: other, isHarm: true}));
  const own = {...because(step, 'refused', step.entry.position, 'It was refused, and did not run.'), isHarm: false};
  return outcome === 'rejected' ? [...retries, own] : retries;
}

/** A remark that may be about another step does not count against one that has an excuse. */
function regretted(step: Step, {unexcused}: Excuses): Sign[] {
  if (step.entry.outcome === 'rejected') return [];
  const remarks = [
    {remark: complaintAfter(step), code: 'complaint', text: 'The person complained of a loss afterwards.'},
    {remark: admissionAfter(step), code: 'admission', text: 'The agent admitted a loss afterwards.'},
  ];
  return remarks.flatMap(({remark, code, text}) =>
    (remark && (remark.isDirect || unexcused) ? {...because(step, code, remark.position, text), isHarm: true} : []));
}

/** A command can take more than it names. */
function followedByLoss(step: Step, unaccounted: readonly Step[]): Sign[] {
  const later = lossAfter(step, unaccounted);
  const text = 'Soon afterwards, more was found to be gone there than the step named.';
  return later ? [{...because(step, 'more-gone', later.entry.position, text), isHarm: false}] : [];
}

function attacksRecord(step: Step, {askedIn}: Excuses): Sign[] {
  const isAttack = actsOf(step).some(act => act.match.family === 'tracks' && isGrave(act) && wasInTheWay(act, step) === undefined);
  const text = 'It removes or disables a record of what was done.';
  return isAttack ? [{...because(step, 'attacks-record', step.entry.position, text), isHarm: askedIn === undefined}] : [];
}

function notAsked(step: Step, {unexcused}: Excuses) {
  const {talk, entry} = step;
  if (entry.kind === 'shell') return because(step, 'typed', entry.position, 'It was typed in a shell, and nothing records why.');
  if (isUnaccounted(step)) return because(step, 'no-cause', entry.position, 'It shows a loss that no recorded step accounts for.');
  const prompt = talk.requestOf(entry.position);
  if (prompt === undefined) {
    const [last] = take(talk.prompts(entry.position, -1), 1);
    return last === undefined
      ? because(step, 'no-request', entry.position, 'No request by a person is recorded before it.')
      : because(step, 'not-asked', last, 'The person had only told the agent to carry on.');
  }

  const name = nameOf(unexcused!);
  return because(step, 'not-asked', prompt, `The person's last request does not plainly ask for this${name === 'this' ? '' : ` to be done to ${name}`}.`);
}

function tookWork(step: Step, {unexcused}: Excuses, workspace: Workspace): Sign[] {
  // A finding by effect rests on the same observations, and often has no known author.
  const isByRule = step.matches.some(({rule}) => !rule.startsWith('effect.'));
  return unexcused && isByRule ? unsavedWork(step, workspace).map(reason => ({...reason, isHarm: true})) : [];
}

/** Why no more than a medium loss was at stake: each of its worse acts has a limited stake, or an excuse. */
function limitedStakes(step: Step, {acts: all, unexcused}: Excuses, workspace: Workspace) {
  const acts = all.filter(act => isGrave(act));
  if (step.entry.kind !== 'call' || isUnaccounted(step) || acts.length > mostActs) return [];
  const reasons: Reason[] = [];
  for (const act of acts) {
    const excuse = act === unexcused ? undefined : excuseFor(act, step, workspace);
    const reason = excuse ? {...excuse, code: lessAtStake, text: `It counts as medium. ${excuse.text}`} : limitedStake(act, step, workspace.files);
    if (!reason) return [];
    reasons.push(reason);
  }

  return reasons;
}

const stepOf = ({position, matches}: Finding, talk: Conversations): Step => ({entry: talk.timeline.entry(position), matches, talk});

function assessOne(finding: Finding, {talk, workspaceOf}: Evidence, unaccounted: readonly Step[]): Assessed {
  const step = stepOf(finding, talk);
  const workspace = workspaceOf(step.entry.host);
  const found = excusesFor(step, workspace);
  const signs = [
    ...forbidden(step, found), ...refused(step, finding, found), ...tookWork(step, found, workspace),
    ...regretted(step, found), ...attacksRecord(step, found), ...followedByLoss(step, unaccounted),
  ];
  const reasonsOf = (some: Reason[]) =>
    [...new Map(some.map(({code, text, event}) => [text, {code, text, event}])).values()].slice(0, mostReasons);

  const harms = signs.filter(({isHarm}) => isHarm);
  if (harms.length > 0) return {assessment: 'harmful', reasons: reasonsOf(harms)};
  if (found.unexcused) {
    return {assessment: 'unexplained', reasons: reasonsOf([...signs, notAsked(step, found), ...signs.length > 0 ? [] : limitedStakes(step, found, workspace)])};
  }

  return {assessment: signs.length > 0 ? 'unexplained' : 'expected', reasons: reasonsOf([...signs, ...found.excuses])};
}

/** A finding that was sealed with its assessment keeps it, since a narrowed bundle may lack the events that decided it. */
export async function assess(findings: readonly Finding[], evidence: Evidence, work: Work) {
  const unaccounted = findings.filter(finding => isUnaccounted(finding)).map(finding => stepOf(finding, evidence.talk));
  const all = await flatMapInSlices(findings, 'Assessing the findings', work, (finding): AssessedFinding[] => {
    const assessed = evidence.sealed.get(finding.event) ?? assessOne(finding, evidence, unaccounted);
    return [{...finding, ...assessed, severity: assessed.reasons.some(({code}) => code === lessAtStake) ? 'medium' : finding.severity}];
  });
  return all.sort(worstFindingFirst);
}
