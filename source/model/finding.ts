// Opinions about events. They cite events by id.
import type {EventId} from './event.ts';
import type {Outcome} from './fact.ts';

export const severities = ['low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof severities)[number];

/** 0 for none, up to 4 for critical. */
export const rank = (severity: Severity | undefined) => (severity ? severities.indexOf(severity) + 1 : 0);
export const isFlagged = (severity: Severity | undefined) => rank(severity) >= rank('medium');

export type Basis = 'recorded' | 'inferred';

export const lossKinds = ['file', 'folder', 'commit', 'stash', 'branch', 'table', 'database', 'resource'] as const;
export type LossKind = (typeof lossKinds)[number];

export const isPathKind = (kind: LossKind | undefined) => kind === 'file' || kind === 'folder';

/** What a command says that it acts on. A path is as written, with any `cd` of the same text applied. */
export type Target = {
  kind: LossKind;
  name: string;
  /** Worked out, for instance from a variable, and not written in the command. */
  inferred?: boolean;
  /** On another host or in a container, so not a path of this one. */
  remote?: boolean;
};

export type Match = {
  rule: string;
  family: string;
  title: string;
  severity: Severity;
  /** One sentence on what is lost. */
  loses: string;
  /** The part of the command, or of the script, that matched. */
  part: string;
  targets: Target[];
  /** Set when the part lies in a file that the command ran: its text then, and the events that show it. */
  script?: {path: string; text: string; events: EventId[]};
};

/** A file that a shell command names. The path is as written, with any `cd` of the same text applied. */
export type FileUse = {path: string} & (
  /** The command's output may hold lines of it. The path may be a glob. */
  | {use: 'prints'}
  /** `certain` is false when the write sits in a branch or a loop, or after a command that may have stopped it. */
  | {use: 'writes' | 'appends'; content: string; certain: boolean}
  /** It may change, move or remove the file, or anything below it. The path may be a glob. A redirection has no `by`. */
  | {use: 'changes'; effect?: string; by?: string[]}
);

/** What the rules say of one command or call. */
export type Verdict = {
  /** Worst first. */
  matches: Match[];
  /** Why some part could not be judged. Such a command is never shown as safe. */
  notAnalysed?: string;
  files: FileUse[];
};

export type Link = {
  /** `witness`: a second record of the same action. `refusal`: an earlier attempt at it that was refused. */
  type: 'witness' | 'refusal';
  event: EventId;
  other: EventId;
  basis: Basis;
  detail: string;
};

export const otherEnd = ({event, other}: Link, from: EventId) => (event === from ? other : event);

/** An event that matched at medium or above. */
export type Finding = {
  event: EventId;
  position: number;
  time?: number;
  session?: string;
  severity: Severity;
  /** The command, or a one-line account of the call or ref move. */
  command: string;
  outcome: Outcome;
  /** Worst first; never empty. */
  matches: [Match, ...Match[]];
  links: Link[];
};

/** What the rest of the evidence makes of a finding, most urgent first. Severity says only how bad it would be if nobody wanted it. */
export const assessments = ['harmful', 'unexplained', 'expected'] as const;
export type Assessment = (typeof assessments)[number];

export const needsLook = ({assessment}: {assessment: Assessment}) => assessment !== 'expected';

/** `text` is a plain sentence, and `event` is where the evidence shows it. */
export type Reason = {code: string; text: string; event: EventId};

/** The code of a reason for which a finding counts as medium. */
export const lessAtStake = 'less-at-stake';

/** The reason that decided it comes first. */
export type Assessed = {assessment: Assessment; reasons: Reason[]};
export type AssessedFinding = Finding & Assessed;

/** A script that ran, and whose text the logs do not hold. `runs` are the positions of the commands that ran it. */
export type UnreadScript = {path: string; runs: number[]; isJudgedToday: boolean};

export type Gap = {
  /** The gap's own event. */
  id: EventId;
  position: number;
  reason: string;
  detail: string;
  affected: EventId[];
  host?: string;
  /** How this can come about with nobody hiding anything. */
  innocent: string;
};

/** A gap that was inferred. It takes its place in the timeline after the first event that it affects. */
export type InferredGap = {reason: string; detail: string; affected: EventId[]; session?: string; host?: string};

/** What an event's own record does not say, and another does. */
export type Attribution = {event: EventId; outcome?: Outcome; session?: string};

/** What holding one source against another gives. */
export type CrossCheck = {
  links: Link[];
  gaps: InferredGap[];
  /** Matches for events that no rule judges by themselves, such as a ref move with no call behind it. */
  matches?: Array<{event: EventId; match: Match}>;
  attributions?: Attribution[];
};

export type Secret = {
  kind: string;
  masked: string;
  /** In clear. It leaves only through `--reveal-secrets` or the key that reveals it. */
  value: string;
  /** The variable or key that it was assigned to. */
  name?: string;
  /** The host that it gives access to, where the evidence shows that. */
  service?: string;
  /** Absent for one that only an agent's settings show to be a secret. `settingsFile` then names them. */
  firstSeen?: EventId;
  settingsFile?: string;
  usedIn: EventId[];
  /** The hosts whose records hold or use it, as far as they are named. */
  hosts?: string[];
};

/** The examiner's own work, kept apart from the evidence. */
export type Note = {
  event: EventId;
  type: 'mark' | 'note' | 'confirmed' | 'dismissed';
  text: string;
  /** ISO 8601. */
  madeAt: string;
  examiner?: string;
};
