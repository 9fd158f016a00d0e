// Phrases that the triage page, the narrative and the investigator share, so that they cannot disagree.
import {agentOf} from '../agents/index.ts';
import type {Approval, Decider, Kind, Outcome, Provenance} from '../model/fact.ts';
import type {Loss} from '../model/loss.ts';
import type {Scope} from '../model/source.ts';

type Time = number | string | null | undefined;

const stamp = (time: number | string) => new Date(time).toISOString().replace('T', ' ').slice(0, -5);

export const utc = (time: Time) => (time === undefined || time === null ? 'time unknown' : `${stamp(time)} UTC`);

export function period(from: Time, to: Time) {
  if (from === undefined || from === null) return 'time unknown';
  if (to === undefined || to === null) return `from ${utc(from)}, with no recorded end`;
  const [start, end] = [stamp(from), stamp(to)];
  if (start === end) return utc(from);
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}

/** "a, b and c". */
export const listWords = (items: readonly string[]) => [items.slice(0, -1).join(', '), items.at(-1)].filter(Boolean).join(' and ');

export const agentName = (agent: string) => agentOf(agent)?.name ?? agent;

export const agentNames = (sessions: ReadonlyArray<{agent: string}>) => listWords([...new Set(sessions.map(({agent}) => agentName(agent)))].sort());

/** Words to append to an agent's name, such as " 2.1.63, model m, request r". */
export const madeByWords = ({version, model, requestId}: Provenance = {}) =>
  [version && ` ${version}`, model && `, model ${model}`, requestId && `, request ${requestId}`].filter(Boolean).join('');

const outcomePhrases: Record<Outcome, string> = {
  completed: 'completed',
  failed: 'failed, and may have done part of its work first',
  interrupted: 'interrupted, and may have done part of its work first',
  rejected: 'rejected: the log says that it did not run',
  background: 'sent to the background with no recorded end, so it may still be running',
  unknown: 'unknown: no end is recorded, so it may have done all of its work, part of it or none',
};

export function outcomeWords({kind, agent, outcome, exitCode}: {kind: Kind; agent?: string; outcome: Outcome; exitCode?: number}) {
  if (kind === 'shell' && outcome === 'unknown') return 'unknown: shell history records no result';
  if (agent === 'shim' && outcome === 'unknown') return 'unknown: it was started, and a shim does not see how a program ends';
  return exitCode ? outcomePhrases[outcome].replace(/^\w+/, `$& with exit code ${exitCode}`) : outcomePhrases[outcome];
}

const deciderPhrases: Record<Decider, string> = {
  person: 'a person',
  rule: 'a standing permission rule',
  mode: 'the permission mode, with no person asked',
  hook: 'a hook',
  reviewer: 'the agent’s automatic reviewer',
  host: 'the program that ran the agent, which may have asked a person',
  settings: 'the agent’s permission settings, with no person asked',
};

/** Who decided on a call. A refusal can come after a first try, or concern one step of a script. */
export function approvalWords({approval, outcome}: {approval?: Approval; outcome?: Outcome}) {
  if (!approval) return `the log does not show who, if anyone, ${outcome === 'rejected' ? 'refused' : 'approved'} it`;
  const isPartly = approval.decision === 'refused' && outcome !== 'rejected';
  return `${approval.decision} by ${deciderPhrases[approval.by]}${isPartly ? ', but perhaps only after some of it had run' : ''}`;
}

export function actorWords({kind, agent, subagent, severity}: {kind: Kind; agent: string; subagent?: string; severity?: string}) {
  if (kind === 'ref') return 'author unknown (git reflog)';
  if (agent === 'shim') return 'author unknown (shell shim)';
  if (kind === 'shell') return agent === 'shell' ? 'author unknown (shell history)' : `the user, inside ${agentName(agent)}`;
  // The only notice that rules judge is the echo of a subagent's call.
  return subagent || (kind === 'notice' && severity) ? `a subagent of ${agentName(agent)}` : agentName(agent);
}

export const byline = (entry: Parameters<typeof actorWords>[0]) => actorWords(entry).replace(/^(?!author unknown)/, 'by ');

type Hosts = {hosts: ReadonlyArray<string | null>};

export const hostName = (host: string | null | undefined) => host ?? 'an unnamed host';

/** Empty if no host is named. */
export const hostList = (hosts: Hosts['hosts']) => (hosts.some(Boolean) ? hosts.map(host => hostName(host)).join(', ') : '');

/** Words to append, which are needed only where there are several hosts. */
export const onHost = ({hosts}: Hosts, host: string | null | undefined) => (hosts.length > 1 ? ` on ${hostName(host)}` : '');

export const sourceWords = ({path, line, host}: {path: string | null; line: number | null; host?: string | null}) =>
  (path === null ? 'no record of its own' : `${path}:${line}`) + (host === undefined ? '' : ` on ${hostName(host)}`);

export const secretWords = ({kind, name, masked, value, service}: {kind: string; name?: string; masked: string; value?: string; service?: string}) =>
  `${kind}: ${name ? `${name} = ` : ''}${value ?? masked}${service ? `, for ${service}` : ''}`;

export function effectWords({effect, basis}: Pick<Loss, 'effect' | 'basis'>) {
  if (basis === 'inferred') return 'inferred';
  return effect === 'observed' ? 'recorded as gone' : 'named by the command';
}

const gapTitles = new Map([
  ['jsonl_line_unparseable', 'unreadable line in a log'],
  ['history_line_unparseable', 'unreadable line in shell history'],
  ['reflog_line_unparseable', 'unreadable line in a reflog'],
  ['unknown_jsonl_line_type', 'record of an unknown type'],
  ['capture_without_call', 'captured call that the transcript lacks'],
  ['capture_without_transcript', 'captured session with no transcript'],
  ['capture_differs', 'call that was captured otherwise'],
  ['capture_missing', 'calls that the hook missed'],
  ['capture_shim_without_call', 'captured command outside any call'],
  ['capture_unreadable', 'unreadable capture record'],
]);

export const gapTitle = (reason: string) => gapTitles.get(reason) ?? reason.replace(/[_-]/g, ' ');

/** Undefined when nothing narrows the case. */
export function scopeWords({sessions, since, until, incidents}: Scope) {
  const parts = [
    incidents && `${incidents.length === 1 ? 'incident' : 'incidents'} ${incidents.map(({id}) => id).join(', ')}`,
    sessions.length > 0 && `${sessions.length === 1 ? 'session' : 'sessions'} ${sessions.join(', ')}`,
    since !== undefined && `from ${utc(since)}`,
    until !== undefined && `up to ${utc(until)}`,
  ];
  return parts.filter(Boolean).join(', ') || undefined;
}

const noProofOfSafety = 'That does not show that nothing was harmed: only what was recorded, and what the rules know, can be found.';
export const noFindings = `No rule matched at medium severity or above. ${noProofOfSafety}`;
export const onlyExpected = `Every flagged step was expected. ${noProofOfSafety}`;

/** What no search of logs can see. */
export const blindSpots = [
  'Shells that are still open have not yet written their history.',
  'A disguised command, and a script whose text is not in the evidence, are not judged.',
  'A log that was cleanly edited or removed before it was read may leave no trace.',
];
