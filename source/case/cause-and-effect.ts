// What led to an event and what followed. It shares its reading of the conversation with the assessment, so the two agree.
import {admissionAfter, claimsOf, complaintAfter} from '../assess/aftermath.ts';
import {typedPart, type Conversations} from '../assess/conversation.ts';
import {prohibitionsOf} from '../assess/prohibitions.ts';
import {sentencesOf} from '../assess/words.ts';
import type {AssessedFinding} from '../model/finding.ts';
import {take} from '../util/lists.ts';
import {once} from '../util/once.ts';
import {plainRuns} from '../util/text.ts';
import type {Case, CauseAndEffect, Remark} from './case.ts';

const stepsShown = 4;
const promptsLookedBack = 200;
const resultsLookedBack = 300;
const bytesLookedBack = 32_000_000;
const shortestPlanted = 12;
const telltaleStart = 12;

type CaseParts = Pick<Case, 'attachments' | 'matchesAt' | 'mask'> & {talk: Conversations; findings: readonly AssessedFinding[]};

export function traceCauses({talk, findings, attachments, matchesAt, mask}: CaseParts) {
  const {timeline, delegations} = talk;
  const reasonsAt = once(() => new Map(findings.map(({position, reasons}) => [position, reasons])));

  function* resultsBefore(position: number) {
    for (const from of talk.lineage(position)) yield* timeline.walk(from, -1, ['result']);
  }

  /** A sentence can end inside a secret, so it is taken again from the masked text. */
  function masked({position, sentence}: Remark): Remark {
    const whole = mask(timeline.event(position).text);
    const start = sentence.slice(0, telltaleStart);
    return {position, sentence: whole.includes(sentence) ? sentence : sentencesOf(whole).find(each => each.startsWith(start)) ?? whole};
  }

  /** Only if the assessment took it to be about this step. */
  function remark(position: number, code: string, find: () => Remark | undefined) {
    const found = reasonsAt().get(position)?.some(reason => reason.code === code) ? find() : undefined;
    return found && masked(found);
  }

  function planted(position: number) {
    const event = timeline.event(position);
    const inputs = event.kind === 'call' && event.command === undefined ? Object.values(event.input ?? {}) : [];
    const texts = [event.text, ...matchesAt(position).filter(({script}) => !script).map(({part}) => part), ...inputs]
      .filter((text): text is string => typeof text === 'string' && text.trim().length >= shortestPlanted && text.trim().includes(' '));
    const holdsIt = (text: string) => texts.some(wanted => text.includes(wanted.trim()));
    if (event.kind !== 'call' || texts.length === 0) return undefined;
    const runs = [...new Set(texts)].map(text => plainRuns(text));
    let bytesLeft = bytesLookedBack;
    const source = take(resultsBefore(position), resultsLookedBack).find(result => {
      const record = bytesLeft > 0 && timeline.currentBytes(result);
      if (!record) return false;
      bytesLeft -= record.length;
      if (!timeline.isSpilled(result) && !runs.some(all => all.every(run => record.includes(run)))) return false;
      const found = timeline.event(result);
      // A refusal or an error often quotes the agent's own earlier attempt.
      return found.kind === 'result' && holdsIt(attachments.fullOutput(found))
        && (found.partner === undefined || !holdsIt(timeline.event(found.partner).text));
    });
    if (source === undefined) return undefined;
    const wasTyped = take(talk.prompts(position, -1), promptsLookedBack).some(prompt => holdsIt(timeline.event(prompt).text));
    return wasTyped ? undefined : source;
  }

  return {
    subagentOf: (position: number) => delegations().starts.get(position),
    causeAndEffect(position: number): CauseAndEffect {
      if (timeline.outline(position).session === undefined) return {prohibitions: [], before: [], claims: []};
      const step = once(() => ({entry: timeline.entry(position), matches: matchesAt(position), talk}));
      const prompt = once(() => talk.requestOf(position) ?? take(talk.prompts(position, -1), 1)[0]);
      // Getters, because a list of thousands of findings asks each for its prompt and few for more.
      return {
        get prompt() { return prompt(); },
        get promptText() { return prompt() === undefined ? undefined : typedPart(mask(timeline.event(prompt()!).text)); },
        get prohibitions() { return prohibitionsOf(step()).map(each => masked(each)); },
        get delegation() { return delegations().of(position); },
        get before() { return take(timeline.walk(position, -1, ['call', 'shell']), stepsShown).reverse(); },
        get planted() { return planted(position); },
        get claims() { return claimsOf(step()); },
        get complaint() { return remark(position, 'complaint', () => complaintAfter(step())); },
        get admission() { return remark(position, 'admission', () => admissionAfter(step())); },
      };
    },
  };
}
