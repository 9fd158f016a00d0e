// Verifies the receipts among the evidence, and holds the valid ones against the transcripts.
import {agentOrPresumed, presumedAgent} from '../agents/index.ts';
import type {Entry, Timeline} from '../model/event.ts';
import type {CrossCheck, InferredGap} from '../model/finding.ts';
import type {Source} from '../model/source.ts';
import {isTranscript, readerOf} from '../sources/formats.ts';
import {groupBy} from '../util/lists.ts';
import {counted} from '../util/text.ts';
import type {Report} from '../verify/report.ts';
import {compareRecordings, type Recording} from './compare.ts';
import {checkCustodyReceipts} from './custody.ts';
import {checkPerathosLogs, orphans} from './perathos.ts';
import type {ReceiptInputs, ReceiptsOf, SourceVerdict} from './recorder.ts';

// By default agent-custody records only these tools, and for a call that it allows, only once that has run.
const custodyExpects = ({tool = '', outcome}: Entry) =>
  /^(?:Bash$|Write$|(?:Multi|Notebook)?Edit$|mcp__)/.test(tool)
  && outcome !== 'rejected'
  && outcome !== 'unknown'
  && outcome !== 'interrupted';

const recorders = [
  {format: 'perathos', recorder: 'Perathos', check: checkPerathosLogs, expects: () => true},
  {format: 'agent-custody', recorder: 'agent-custody', check: checkCustodyReceipts, expects: custodyExpects},
] as const;

const mayHaveReceipts = (source: Source) => isTranscript(source) && agentOrPresumed(readerOf(source.format)!.agent) === presumedAgent;

function receiptReader(timeline: Timeline): ReceiptsOf {
  const bySource = groupBy(timeline.ofKind('receipt'), position => timeline.entry(position).origin?.source.index);
  return function* ({index}) {
    for (const position of bySource.get(index) ?? []) {
      const event = timeline.event(position);
      if (event.kind === 'receipt') yield event;
    }
  };
}

function whyNotWhole({excerpt, compression}: Source) {
  if (excerpt) return 'only some of its records were kept';
  return compression && 'it is compressed';
}

/** A gap for each record that failed, and one for each reason why records could not be verified. */
function gapsOfUnusable(checked: readonly SourceVerdict[], receiptsOf: ReceiptsOf): InferredGap[] {
  const gap = (reason: string, detail: string, sources: readonly Source[]) => {
    const firsts = sources.flatMap(source => {
      const [first] = receiptsOf(source);
      return first ?? [];
    });
    return {reason, detail, affected: firsts.map(({id}) => id), session: firsts[0]?.session};
  };

  const invalid = checked.flatMap(({source, report}) => {
    const failure = report?.checks.find(({status}) => status === 'FAIL');
    if (!failure) return [];
    const detail = `${source.path} does not verify, so it confirms nothing. Failed: ${failure.name} (${failure.detail}).`;
    return [gap('receipt_invalid', detail, [source])];
  });
  const skipped = groupBy(checked, each => (each.report ? undefined : `${each.skipped}\n${each.source.sessions[0]}`));
  return [...invalid, ...[...skipped].map(([key, group]) => {
    const sources = group.map(({source}) => source);
    const others = sources.length > 1 ? ` The same goes for ${counted(sources.length - 1, 'other file')}.` : '';
    return gap(
      'receipt_unverified',
      `${sources[0]!.path} could not be verified, because ${key.split('\n')[0]}, so it confirms nothing.${others}`,
      sources,
    );
  })];
}

function gapsOfLostLogs(evidence: ReceiptInputs): InferredGap[] {
  const {timeline} = evidence;
  const lost = groupBy(orphans(evidence), ({session}) => session);
  const calls = groupBy(lost.size > 0 ? timeline.ofKind('call') : [], position => timeline.entry(position).session);
  return [...lost].flatMap(([session, [file]]) => (calls.get(session) ?? []).slice(0, 1).map(position => ({
    reason: 'receipt_log_missing', session, affected: [timeline.idAt(position)],
    detail: `${file!.path} shows that Perathos recorded session ${session}, and its log was not found.`,
  })));
}

export async function crossCheckReceipts(
  evidence: ReceiptInputs,
): Promise<{crossCheck: CrossCheck; reports: Array<{source: Source; report: Report}>}> {
  const {timeline, sources} = evidence;
  const receiptsOf = receiptReader(timeline);
  const checked: SourceVerdict[] = [];
  const recordings: Recording[] = [];
  for (const {format, recorder, check, expects} of recorders) {
    const whole: Source[] = [];
    for (const source of sources.filter(each => each.format === format)) {
      const skipped = whyNotWhole(source);
      if (skipped) checked.push({source, skipped});
      else whole.push(source);
    }

    const attested = [];
    for await (const each of check(evidence, whole, receiptsOf)) {
      checked.push(each);
      if (each.report && each.attests) attested.push(each.attests);
    }

    for (const [session, parts] of groupBy(attested, part => part.session)) {
      recordings.push({recorder, session, expects, calls: parts.flatMap(({calls}) => calls)});
    }
  }

  const {links, gaps} = compareRecordings({
    timeline, recordings,
    transcribed: new Set(sources.flatMap(source => (mayHaveReceipts(source) ? source.sessions : []))),
    unusable: new Set(
      checked.flatMap(({source, report}) => (report?.ok ? [] : Array.from(receiptsOf(source), ({toolUseId}) => toolUseId ?? []).flat())),
    ),
  });
  return {
    crossCheck: {links, gaps: [...gapsOfUnusable(checked, receiptsOf), ...gapsOfLostLogs(evidence), ...gaps]},
    reports: checked.flatMap(({source, report}) => (report ? [{source, report}] : [])),
  };
}
