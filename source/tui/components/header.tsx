import {Box} from 'ink';
import {memo, use} from 'react';
import {capitalised, clip, counted, withCommas} from '../../util/text.ts';
import type {Evidence, StoreData} from '../data.ts';
import {joined, line, span, type Span} from '../text/line.ts';
import {views, type ViewName} from '../views/registered.ts';
import {shortSession} from '../views/words.ts';
import {AsManyAsFit, Columns, Surroundings, Words} from './text.tsx';

/** "Intact" says nothing of who signed: the chain view does. */
function bundleState({verifications, sealed, notesUnsealed}: StoreData, evidence: Evidence): Span {
  const failed = verifications.some(({report, checks}) => report?.ok === false || checks.some(({status}) => status === 'FAIL'));
  if (failed) return span('verification FAILED', 'alarm');
  if (sealed.length === 0 && evidence.whole.bundles.length === 0) return span('not sealed', 'warning');
  if (notesUnsealed) return span('notes not sealed', 'warning');
  if (sealed.some(({events}) => events >= evidence.whole.counts.events)) return span('sealed', 'good');
  if (sealed.length > 0) return span('partly sealed', 'warning');
  if (verifications.length === 0 || verifications.some(({report}) => !report)) return span('sealed, checking…', 'faint');
  if (verifications.some(({report}) => report?.bundle?.narrative)) return span('narrative rewritten', 'warning');
  if (verifications.some(({report}) => report?.bundle?.authority)) return span('intact, time not trusted', 'warning');
  return span('sealed, intact', 'good');
}

/** What is wrong with the evidence, and whether it is sealed. */
function stateOf(data: StoreData, evidence: Evidence) {
  if (evidence.isFirstLook) return line(span('newest sessions only, so far', 'warning'));
  const gaps = evidence.opened.gaps.length + (evidence.recovery?.gaps.length ?? 0);
  const receiptsFailed = evidence.whole.receiptReports.some(({report}) => !report.ok);
  return joined([
    gaps > 0 && span(counted(gaps, 'gap'), 'warning'),
    receiptsFailed && span('receipts FAILED', 'alarm'),
    bundleState(data, evidence),
  ]);
}

/** The last are left out when the window is narrow. */
function factsOf({opened: {host, hosts, sessions, counts}, session}: Evidence) {
  const agents = new Set(sessions.map(({agent}) => agent)).size;
  return [
    session !== undefined && span(`only ${shortSession(session)}`, 'warning'),
    hosts.length > 1 ? counted(hosts.length, 'host') : host && clip(host, 24),
    counted(counts.events, 'event'),
    session === undefined && counted(sessions.length, 'session'),
    agents > 1 && counted(agents, 'agent'),
  ].filter(Boolean);
}

export const Header = memo(({data}: {data: StoreData}) => (
  <Columns columnGap={2}>
    <Words text={span('depose-tui', 'strong')}/>
    <AsManyAsFit>
      {data.evidence && factsOf(data.evidence).map((fact, index) => <Words key={index} text={line(index > 0 && span(' · ', 'faint'), fact)}/>)}
    </AsManyAsFit>
    <Words text={data.evidence && stateOf(data, data.evidence)}/>
  </Columns>
));

/** In a narrow window the tabs move closer, then lose their counts, and then only the current one has its name. */
export function Tabs({current, evidence}: {current: ViewName; evidence?: Evidence}) {
  const {width} = use(Surroundings);
  const names = views.map(({name}, index) => `${index + 1} ${capitalised(name)}`);
  const withCounts = views.map(({count}, index) => {
    const total = evidence && count?.(evidence);
    return `${names[index]}${total ? ` (${withCommas(total)})` : ''}`;
  });
  const fit = (texts: readonly string[], gap: string) => texts.join(gap).length + 2 <= width;
  const labels = fit(withCounts, ' ') ? withCounts : names;
  const fitWith = (gap: string) => fit(labels, gap);
  return (
    <Columns columnGap={fitWith('  ') ? 0 : 1}>
      {labels.map((label, index) => (views[index]!.name === current
        ? <Words key={index} text={span(`[${label}]`, 'tab')}/>
        : <Box key={index} marginX={fitWith('  ') ? 1 : 0}><Words text={fitWith(' ') ? label : String(index + 1)}/></Box>))}
    </Columns>
  );
}
