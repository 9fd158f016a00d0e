import type {Files} from '../files/files.ts';
import type {FileHistory} from '../files/log/file-history.ts';
import type {Attachments, EventId, Timeline} from '../model/event.ts';
import type {Gap, Link, Match, Secret, UnreadScript} from '../model/finding.ts';
import type {GroupedFinding, Incident} from '../model/incident.ts';
import type {FileState, FirstAid, GitBundle, Loss, LostCommit, LostFile, TakenFile} from '../model/loss.ts';
import type {AgentSettings, Scope, Searched, Session, Source} from '../model/source.ts';
import type {KnownFile} from '../recover/known-files.ts';
import type {Work} from '../runtime/work.ts';
import type {EvidenceRequest, Found, KnownSecret, OpenedBundle} from '../sources/collection.ts';
import type {HostFacts} from '../sources/host-facts.ts';
import type {Path} from '../util/paths.ts';
import type {Report} from '../verify/report.ts';

export type CaseRequest = EvidenceRequest & {
  scope: Scope;
  /** Ids, their starts, or `top`. Once the case is open they are part of its scope instead. */
  incidents?: readonly string[];
  /** Patterns for the only files that will be asked about. The case may then lack the logs that have no bearing on them. */
  onlyFiles?: readonly string[];
  ruleFiles: string[];
  /** Judge a bundle by today's rules, not as it was sealed. */
  rejudge: boolean;
  recorderKeys: string[];
  /** PEM texts of further roots, for the timestamps of the bundles among the evidence. */
  tsaRoots?: readonly string[];
  /** The key files that were named, for the commands that are offered. The keys themselves are in no request. */
  identityFiles?: readonly string[];
  revealSecrets: boolean;
};

/** One sentence of a prompt or of the agent's message. */
export type Remark = {position: number; sentence: string};

/** What led to an event and what followed, as positions in the timeline. */
export type CauseAndEffect = {
  /** The last request that a person typed before it. */
  prompt?: number;
  /** Its words, without what an editor wrapped around them. */
  promptText?: string;
  /** What a person had forbidden, if it concerns this event's target or action. */
  prohibitions: Remark[];
  /** For a subagent's event: the call that started the subagent, and its brief. */
  delegation?: {call?: number; brief?: number};
  /** The calls just before it, oldest first. */
  before: number[];
  /** An earlier tool result that holds the same command text, when no human prompt does. */
  planted?: number;
  /** What the agent said of it, and what its parent said. These are claims, not facts. */
  claims: number[];
  /** For a finding: a person's later complaint of a loss, and the agent's admission of one. */
  complaint?: Remark;
  admission?: Remark;
};

export type Recovery = {
  losses: Loss[];
  /** Why more may have been lost than is listed. Worst first. */
  incomplete: Array<{event: EventId; reason: string}>;
  files: LostFile[];
  commits: LostCommit[];
  /** Every file that an event in scope took, flagged or not, in the order of events. */
  taken: TakenFile[];
  /** The model of files, with what the host said of these losses. */
  model: Files;
  /** What the logs alone say of any file. Unlike `fileAt`, it asks the host nothing. */
  history: FileHistory;
  /** The questions about these losses that git could not answer. */
  gaps: Gap[];
  /** All that is known of the host, now that these losses have been asked about. A bundle keeps it. */
  hostFacts: HostFacts;
  /** Any file that the evidence knows, just before a position, or at the end. */
  fileAt(path: string, position?: number): FileState;
  /** The files that an agent's last checkpoint before a position holds, as they were at that position. Only those that are chosen are read. */
  checkpointed(position: number, choose: (paths: Path[]) => Path[]): Promise<LostFile[]>;
  /** With evidence from several hosts: each one's part of this, and a timeline that knows only its paths. */
  byHost?: Array<{host?: string; timeline: Timeline; recovery: Recovery}>;
};

/**
 * The analysed evidence. Whole sessions are analysed; the lists here hold only what is in scope.
 * Its text is in clear, so front ends are given `maskCase` of it.
 */
export type Case = {
  readonly request: CaseRequest;
  /** Set only if all that is in scope is from this one host. */
  readonly host?: string;
  /** The hosts in scope, with undefined for evidence that names none. */
  readonly hosts: ReadonlyArray<string | undefined>;
  readonly live: boolean;
  /** Every event, in scope or not. */
  readonly timeline: Timeline;
  /** The positions in scope, ascending. */
  readonly shown: Uint32Array;
  readonly counts: {events: number; calls: number};
  readonly sources: readonly Source[];
  readonly sessions: readonly Session[];
  readonly searched: readonly Searched[];
  readonly settings: readonly AgentSettings[];
  readonly bundles: readonly OpenedBundle[];
  readonly attachments: Attachments;
  /** The verdict on each log or receipt among the evidence. */
  readonly receiptReports: ReadonlyArray<{source: Source; report: Report}>;
  /** Most urgent first. `report/incidents.ts` gives each its title, which needs the losses. */
  readonly incidents: readonly Incident[];
  /** Most urgent first: what may still run, then by assessment, then in the order of their incidents. */
  readonly findings: readonly GroupedFinding[];
  /** Commands that could not be judged in full. */
  readonly notAnalysed: ReadonlyArray<{event: EventId; position: number; reason: string}>;
  /** The scripts that ran and that the logs do not hold, latest run first. */
  readonly unreadScripts: readonly UnreadScript[];
  readonly gaps: readonly Gap[];
  readonly links: readonly Link[];
  /** The ruleset in force, as YAML. */
  ruleset(): Promise<string>;
  /** Every match of an event, `low` included. */
  matchesAt(position: number): readonly Match[];
  /** The links that start or end at an event. */
  linksAt(position: number): readonly Link[];
  causeAndEffect(position: number): CauseAndEffect;
  /** For a call that started a subagent, the subagent's first event. */
  subagentOf(position: number): number | undefined;
  secrets(): Promise<readonly Secret[]>;
  /** Every secret that is masked, in scope or not. */
  readonly knownSecrets: readonly KnownSecret[];
  /** Their values, for a masker on another thread. */
  secretValues(): string[];
  /** Hides every secret, unless the request says to reveal them. */
  mask(text: string): string;
  /** One line for a list: masked and clipped, but not yet made printable. */
  summary(position: number): string;
  recovery(): Promise<Recovery>;
  /** The lost files, and every other that an event in scope names. Looking at them adds nothing to what is sealed. */
  knownFiles(work?: Work): Promise<KnownFile[]>;
  /** The lost commits and stashes, packed while git still has them. */
  gitBundles(): Promise<GitBundle[]>;
  firstAid(): Promise<FirstAid>;
  /** The positions in scope that fit a query. A query that cannot be read throws a DeposeError. */
  filter(query: string, work?: Work): Promise<Uint32Array>;
  /** The index in `among` of the nearest event, from `start` on and wrapping round, whose text holds `text` in any case. */
  search(text: string, where: {among: Uint32Array; start: number; step: 1 | -1}, work?: Work): Promise<number | undefined>;
  /** The same evidence under another scope. Nothing is read again. */
  narrow(scope: Scope): Case;
  /** Narrowed further, to these of its incidents: ids, their starts, or `top`. */
  narrowTo(incidents: readonly string[]): Case;
  /** A source's bytes as stored, up to the size that was hashed. They may have changed since: compare the hash. */
  bytesOf(source: Source): AsyncIterable<Uint8Array>;
  /** How to open a source again. */
  foundOf(source: Source): Found;
  /** The sources that are no longer the size that they were. */
  changedSources(): Source[];
  close(): void;
};
