// Everything that the rest of the program knows about one coding agent.
import type {Action, Call, FileCopy, Notice, Outcome, Provenance, Result} from '../model/fact.ts';
import type {Format, SourceLabel} from '../model/source.ts';
import type {Container} from '../sources/containers/container.ts';
import type {Unread} from '../sources/discovery/heads.ts';
import type {Search} from '../sources/discovery/search.ts';
import type {Reader} from '../sources/reader.ts';
import type {Rows} from '../timeline/index/rows.ts';
import type {Fields} from '../util/json-values.ts';

/** Joins that need neighbouring records. `kept` gives the row that stands for each row, and `partner` a call's result or a result's call. */
export type Links = {
  /** Points the rows that only repeat others at those. */
  aliasCopies?(rows: Rows, kept: Uint32Array): void;
  /** Corrects outcomes that a record could not settle alone, once calls have their results. */
  settleOutcomes?(rows: Rows, kept: Uint32Array, partner: Int32Array): void;
};

/** A kind of file that is sealed but has no events, told by its path. The first group, where there is one, is the session. */
export type SideFile = [place: RegExp, format: Format];

/** How its tools word what they return. */
export type Output = {
  /** What it records of files and commands keeps its line endings and its last white space. */
  isExact?: true;
  /** How it marks the place where it cut an output short. */
  cutMark?: RegExp;
  /** How it says that a file which it wrote is new. */
  createdMark?: RegExp;
  /** What a read shows of its file, for a result that has no `files`. */
  copiesInText?(call: Call, result: Result): FileCopy[];
  /** It repeats a command or a patch in a notice, which lies beside the call or beside its result. */
  repeatsCalls?: true;
};

/** A call as a hook is told of it. It has an `end` once it is over. */
export type HookedCall = {
  session?: string;
  subagent?: string;
  cwd?: string;
  mode?: string;
  tool: string;
  /** Only if its log has the same. */
  toolUseId?: string;
  input: unknown;
  end?: {outcome: Outcome; exitCode?: number; durationMs?: number};
};

/** What its folder's `hook.ts` exports as `hook`. That becomes a program which runs twice for every call, so it imports next to nothing. */
export type HookReader = {
  /** Undefined if another agent runs the hook. Throws if the input is not about a call. */
  read(this: void, given: Fields): HookedCall | undefined;
  callOf(this: void, tool: string, input: unknown): Call;
};

/** A JSON file that lists hooks by event: under `hooks`, or at its top if it `isBare`. */
export type HookFile = {name: string; isBare?: true; allowsComments?: true; needsVersion?: true};

/** How capture hooks into it. */
export type Hooks = HookReader & {
  /** Its command, by which it is found before it has a folder. */
  program: string;
  events: string[];
  /** In its home folder. It reads the last, and the first that is there, whose list for an event takes the place of the last's. */
  userFiles: HookFile[];
  /** The variables that move its records do not move these files. */
  staysInHome?: true;
  /** In a project, where it must be one that is not committed. */
  projectFile?: string;
  /** What is added to an event's list: a hook, or a group with `hooks`. */
  entry(this: void, command: string): Fields;
  /** The exit code with which a silent hook leaves a call alone, if that is not 0. */
  noOpinionCode?: number;
  /** It may hand the command to the user's own shell, which need not be POSIX. */
  mayUseAnyShell?: true;
  /** Why it would not run `entry`, with the remedy. `beside` reads another file of its folder. */
  whyIdle?(this: void, installed: {settings: Fields; entry: Fields; beside(this: void, name: string): Fields}): string | undefined;
  /** Which calls it is known to give a hook just as it logs them. Only those raise a gap when the two disagree. */
  compares: 'calls' | 'changes' | 'commands';
  /** For the manual: what a hook is told of a call's end, and how far the hooks have been tried. */
  ends: string;
  tried: string;
  /** What it would tell a hook of a command, to try the hook with. */
  trialInput(this: void, session: string, command: string, cwd: string): unknown;
};

/** Where an agent keeps records. */
export type Place = {
  /** As the list of searched places names it. */
  what: string;
  /** In a `Home`, it may be a glob. */
  path: string;
  /** The variable that names it, from the agent's folder. */
  variable?: string;
  /** Of the logs there. Without it, only side files are taken. */
  format?: Format;
  /** Which files below a folder are of that format: by default, JSON Lines. Any other is told by its content. */
  files?: RegExp;
  isFile?: true;
  /** Its absence is not worth a note. */
  isOptional?: true;
};

/** Its own folder in a user's home. All patterns are globs. */
export type Home = {
  folder: string;
  /** Where else it usually lies: on other systems, or inside editors. Braces may not span a slash. */
  alsoIn?: string[];
  /** The variable that moves it. */
  variable?: string;
  /** Variables that stand for the start of its path, such as `{TOOL_HOME: ''}`. Those of XDG and Windows need not be listed. */
  movedBy?: Record<string, string>;
  /** Its name below XDG_CONFIG_HOME, if it may lie there. */
  configName?: string;
  /** Below the folder, the transcripts first. The `tracks` rules protect them all. */
  places: [Place, ...Place[]];
  /** Where else in a home such a folder is found. A `loose` name could be anyone's, so one of `transcripts` must be seen there. */
  otherFolders?: {sure: string[]; loose: string[]; transcripts: string};
  /** What else shows that a folder is a user's home. */
  traces?: string[];
  /** Its records elsewhere in a home. */
  otherPlaces?(search: Search, home: string): Iterable<Place>;
};

/** How its permission rules and hooks are found. Each function reads files with `readSettings`. */
export type Settings = {
  ofUser(search: Search, folder: string): void;
  /** `folder` was worked in, and `top` is the top of its repository. */
  ofProject(search: Search, folder: string, top: string): void;
  /** Where an administrator sets them for every user, from the root of a system. */
  systemFolders: string[];
  ofSystem(search: Search, folder: string): void;
};

/** A commit or a tree in which it saved a work tree. */
export type Checkpoint = {
  id: string;
  /** When the work tree was so. One without a time is not used. */
  time: number | undefined;
  /** The git directories that may hold it, on this machine: the first that is there. Without them, it is in the project's own repository. */
  stores?: string[];
  /** The folder that its paths start from, as the log spells it. */
  workTree?: string;
  /** If a file tool's call was open at that time, the tool had not yet run. */
  precedesWrite?: boolean;
};

/** A session in which, or after which, something was lost. A file that cannot be read, or may hold a login, counts as not there. */
export type LoggedSession = {
  /** Where its log or its store lies on this machine, and where it began. */
  folder: string;
  cwd: string;
  /** No checkpoint after this time is wanted. */
  until: number;
  /** The lines of its last prompts and calls up to the loss, the nearest first. */
  earlierCalls(this: void): Iterable<Fields>;
  text(this: void, path: string): string | undefined;
  json(this: void, path: string): unknown;
  list(this: void, folder: string): string[];
};

/** What is known of every agent, whether or not its logs are read. */
export type KnownAgent = {
  name: string;
  /** Files that are never opened, as regular expressions for the end of a path. */
  logins?: string[];
  /** Settings that may hold a key, and so are never a source. */
  keyedSettings?: string[];
  /** What it adds to the classes of paths that the `tracks` rules protect. */
  protects?: Partial<Record<'agent-record' | 'agent-settings' | 'agent-hook', string[]>>;
};

export type Agent = KnownAgent & {
  /** As in events, sessions and bundles. It never changes. */
  id: string;
  /** The real files on which its readers were tried, for the manual's table of agents. */
  tried: string;
  readers: Reader[];
  /** Its stores that are not one record to a line. Their extracts are read by one of `readers`. */
  containers?: Container[];
  /** The action of one of its tools, for an event that is read back without its record. */
  actionOf(tool: string): Action;
  home: Home;

  /** What only a log's place says: whose session it belongs to, and the folder that it began in. */
  contextOfLog?(search: Search, path: string): Pick<SourceLabel, 'session' | 'subagent' | 'cwd'>;
  sideFiles?: SideFile[];
  /** What belongs to a transcript that was named by itself, of which `beside` are the neighbours' names. */
  placesBeside?(search: Search, transcript: string, sessions: ReadonlySet<string>, beside: string[]): Iterable<Place>;
  /** Where it keeps the output of background tasks: in a temporary folder, under a name that ends in the user's number. */
  taskOutput?: {prefix: string; variable: string};
  /** Fields that give its log away when that has been pretty-printed. */
  logFields?: RegExp;
  /** A conversation that it saved as text, which is no evidence of what ran. `names` are globs. */
  exported?: Unread & {names: string[]; recognises(text: string): boolean};
  settings?: Settings;
  hooks?: Hooks;
  output?: Output;
  links?: Links;
  /** The commit in which it saved the work tree, if this notice names one. It keeps such commits among the repository's own objects. */
  snapshotIn?(notice: Notice): string | undefined;
  /** Its checkpoints in git, the newest first. Plain copies of files are `sideFiles` of the format `file-backup`, named by a `backup` fact. */
  checkpoints?(this: void, session: LoggedSession): Iterable<Checkpoint>;

  /** Where a call's own record says what made it, as paths of fields such as `message.model`. The first that is there counts. */
  provenance?: {[Name in keyof Provenance]?: string[]};
  /** The permission modes that turn off its approval prompts or its sandbox. */
  bypassModes?: RegExp;
  /** Variables that it sets for the commands that it starts, by which a shim knows them. */
  commandVariables?: string[];
  /** What it deletes of its own records, if it does. `advice` is first aid while a source of one of `formats` is not yet sealed. */
  purges?: {/** Only if whole sessions go. */ policy?: string; formats: Format[]; advice: string};
  /** The permission modes in which a command usually starts with no prompt, so that a refusal is likely to have come after its start. */
  startsUnasked?: RegExp;
  /** The permission modes in which nobody is ever asked. */
  neverAsks?: RegExp;
  /** It may give a call the time of its output, when the command has already ended. */
  mayStampLate?: true;
  /** The versions whose parallel subagents share one shell: another's `cd` moves it, and the recorded folder does not follow. */
  sharesShellIn?: RegExp;
};
