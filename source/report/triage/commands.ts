// The commands that the page offers. Each names the evidence as it was given, so it works when pasted.
import type {CaseRequest} from '../../case/case.ts';
import type {MaskedCase} from '../../case/masked-case.ts';
import {isoTime, shellWord} from '../../util/text.ts';

export type CommandFor = (name: 'recover' | 'seal' | 'triage', incident?: string) => string;

/** A value that starts with a dash would be taken for an option. */
const option = (name: string, values: ReadonlyArray<string | null | undefined>) =>
  values.flatMap(value => (value ? [`--${name}${value.startsWith('-') ? '=' : ' '}${shellWord(value)}`] : []));

const evidenceArguments = ({paths, demo, home, root, repos, host, ruleFiles, rejudge, recorderKeys, identityFiles = []}: CaseRequest) => [
  ...paths.map(path => shellWord(path.startsWith('-') ? `./${path}` : path)),
  ...demo ? ['--demo'] : [],
  ...option('home', [home]),
  ...option('root', [root]),
  ...option('repo', repos),
  ...option('host', [host]),
  ...option('rules', ruleFiles),
  ...rejudge ? ['--rejudge'] : [],
  ...option('recorder-key', recorderKeys),
  ...option('identity', identityFiles),
];

/** A time is given as its instant, since "2h" would mean another one later. */
const scopeArguments = ({sessions, since, until, incidents = []}: CaseRequest['scope'], incident: string | undefined) => [
  ...option('session', sessions),
  ...option('since', [isoTime(since)]),
  ...option('until', [isoTime(until)]),
  ...option('incident', incident ? [incident] : incidents.map(({id}) => id)),
];

/** `program` is how this one was started, such as with sudo. */
export const commandsFor = ({request}: MaskedCase, program = 'depose-tui'): CommandFor => (name, incident) => {
  // Sealing is offered to preserve the evidence, and what a scope leaves out could be purged next.
  const scope = name === 'seal' ? [] : scopeArguments(request.scope, incident);
  const out = name === 'recover' ? option('out', [incident ? `restored-${incident}` : 'restored']) : [];
  return [program, name, ...evidenceArguments(request), ...scope, ...out].join(' ');
};
