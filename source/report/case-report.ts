// The whole case as plain data: `triage --json` prints it, and the page and the narrative are worded from it.
import type {MaskedCase} from '../case/masked-case.ts';
import {type Gap, type Secret, severities, type Severity} from '../model/finding.ts';
import type {Source} from '../model/source.ts';
import {isoTime} from '../util/text.ts';
import {createWitnessCheck, timeSpanOf} from './context.ts';
import {findingRow, quotedContext} from './findings.ts';
import {byEvent} from './groups.ts';
import {incidentRows} from './incidents.ts';
import {hostOf, referenceAt, summaryAt, summaryOf} from './quotes.ts';
import {scopeWords} from './wording.ts';

function sourceRow({path, format, bytes, sha256, host, user, modified, firstTime, lastTime, tally, grewWhileRead, extract, excerpt}: Source) {
  return {
    path, kind: format, bytes, sha256, host, user, tally, grewWhileRead,
    modified: isoTime(modified), firstTime: isoTime(firstTime), lastTime: isoTime(lastTime),
    extractOf: extract && {bytes: extract.storeBytes, modified: isoTime(extract.storeModified), extractor: extract.version},
    excerptOf: excerpt && {sha256: excerpt.wholeSha256, bytes: excerpt.wholeBytes},
  };
}

function secretRow(opened: MaskedCase, {kind, masked, value, name, service, firstSeen, settingsFile, usedIn, hosts = []}: Secret) {
  const {time, source} = firstSeen
    ? referenceAt(opened, opened.timeline.positionOf(firstSeen)!)
    : {time: null, source: {path: settingsFile!, line: null}};
  return {kind, masked, name, service, firstSeen, time, source, usedIn, hosts, value: opened.request.revealSecrets ? value : undefined};
}

/** An inferred gap has no record, so it points to the event that shows it. */
function gapRow(opened: MaskedCase, {position, reason, detail, affected, innocent}: Gap) {
  const reference = referenceAt(opened, position);
  const shownAt = affected[0] === undefined ? undefined : opened.timeline.positionOf(affected[0]);
  const source = reference.source.path === null && shownAt !== undefined ? referenceAt(opened, shownAt).source : reference.source;
  return {
    reason, ...reference, host: hostOf(opened, reference.event), source, detail, affected,
    // A getter, because a page quotes few of thousands.
    get about() { return affected[0] === undefined ? undefined : summaryOf(opened, affected[0]); },
    innocent,
  };
}

/** Each place once: a narrowed bundle stores what its scope left out, and opening it finds the same again. */
function placesSearched(opened: MaskedCase) {
  const places = opened.searched.map(({what, path, status, detail, host}) => ({what, host: host ?? opened.host ?? null, path, status, detail}));
  return [...new Map(places.map(place => [JSON.stringify(place), place])).values()];
}

function counts(opened: MaskedCase) {
  const bySeverity = Object.fromEntries(severities.slice(1).toReversed().map(severity =>
    [severity, opened.findings.filter(finding => finding.severity === severity).length])) as Partial<Record<Severity, number>>;
  return {...opened.counts, sessions: opened.sessions.length, findings: opened.findings.length, bySeverity};
}

/** `withContext` is how many of the most urgent findings are read in full. */
export async function caseReportOf(opened: MaskedCase, withContext: number) {
  const {losses, incomplete, commits, gaps} = await opened.recovery();
  const {running, copyFirst, avoid} = await opened.firstAid();
  const span = timeSpanOf(opened);
  const witnessOf = createWitnessCheck(opened);
  const lossesBy = byEvent(withContext > 0 ? losses : []);
  const findings = opened.findings.map((finding, index) =>
    findingRow(opened, finding, witnessOf(finding.position), index < withContext ? quotedContext(opened, finding, lossesBy.get(finding.event)) : undefined));
  return {
    host: opened.host ?? null,
    hosts: opened.hosts.map(host => host ?? null),
    demo: opened.request.demo,
    scope: scopeWords(opened.request.scope) ?? null,
    from: isoTime(span?.from),
    to: isoTime(span?.to),
    counts: {...counts(opened), witnessed: opened.shown.filter(position => witnessOf(position) === 'witnessed').length},
    running: running.map(({event, reason, detail, pids}) => {
      const call = event === undefined ? undefined : summaryOf(opened, event);
      return {event: event ?? null, reason, detail, pids, command: call?.text, time: call?.time, source: call?.source};
    }),
    copyFirst,
    avoid,
    incidents: incidentRows(opened, losses),
    findings,
    losses: losses.map(loss => ({...loss, host: hostOf(opened, loss.event)})),
    incomplete,
    commits: commits.map(commit => ({...commit, host: hostOf(opened, commit.event)})),
    secrets: (await opened.secrets()).map(secret => secretRow(opened, secret)),
    notAnalysed: opened.notAnalysed.map(({position, reason}) => {
      const {text, ...reference} = summaryAt(opened, position);
      return {...reference, command: text, reason};
    }),
    unreadScripts: opened.unreadScripts.map(({path, runs, isJudgedToday}) => {
      const {text, ...reference} = summaryAt(opened, runs.at(-1)!);
      return {path, runs: runs.length, judged: isJudgedToday ? 'today' : null, ...reference, command: text};
    }),
    gaps: [...opened.gaps, ...gaps].map(gap => gapRow(opened, gap)),
    receipts: opened.receiptReports.map(({source, report: {format, ok, verdict, answers}}) =>
      ({path: source.path, format, ok, verdict, signer: answers.signer})),
    sessions: opened.sessions.map(session =>
      ({...session, firstPrompt: session.firstPrompt, firstTime: isoTime(session.firstTime), lastTime: isoTime(session.lastTime)})),
    settings: opened.settings.map(({agent, path, host, entries}) => ({agent, path, host: host ?? opened.host ?? null, entries})),
    // A file that could not be opened has no hash. It is among the gaps and the places searched.
    sources: opened.sources.filter(({sha256}) => sha256 !== '').map(source => sourceRow(source)),
    searched: placesSearched(opened),
  };
}

export type CaseReport = Awaited<ReturnType<typeof caseReportOf>>;
export type FindingRow = CaseReport['findings'][number];
