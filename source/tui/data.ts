import type {SealPlan, SealResult} from '../bundle/seal/options.ts';
import type {Recovery} from '../case/case.ts';
import type {MaskedCase} from '../case/masked-case.ts';
import type {Note, Secret} from '../model/finding.ts';
import type {FirstAid, Grade, StateNow} from '../model/loss.ts';
import type {FileVersion} from '../recover/versions-in-time.ts';
import {isInScope} from '../report/context.ts';
import type {ChainLink} from '../verify/bundle/chain-view.ts';
import type {CheckResult} from '../verify/check.ts';
import type {Report} from '../verify/report.ts';
import type {Selection} from './selection.ts';
import type {Card} from './text/card.ts';
import type {FileTree} from './views/file-tree.ts';
import type {Row} from './views/listing.ts';

/** `extent` is such as "1.2 kB" or "3 of 900 lines". */
export type CopyInBrief = {grade: Grade; extent: string; now?: StateNow};

export const keyOfLoss = (event: string | undefined, name: string) => `${event} ${name}`;

/** What is known beyond the timeline. Each part arrives when it is ready, behind a screen that is already in use. */
export type Assessments = {
  firstAid?: FirstAid;
  recovery?: Recovery;
  secrets?: readonly Secret[];
  /** What survives of each lost file, by `keyOfLoss`, as far as that has been worked out. */
  copies?: ReadonlyMap<string, CopyInBrief>;
};

export type Evidence = Assessments & {
  /** The case as it was opened. */
  whole: MaskedCase;
  /** The same, narrowed to `session` if one is chosen. */
  opened: MaskedCase;
  session?: string;
  selection: Selection;
  /** Made when it is first wanted. */
  files?: FileTree;
  /** It holds only the newest transcripts, while the rest is read. */
  isFirstLook?: boolean;
};

export type Links = {
  length: number;
  /** Undefined while the link is being fetched. */
  peek(index: number): ChainLink | undefined;
  indexOf(id: string): Promise<number | undefined>;
};

/** One record's verification, as far as it has got. */
export type Verification = {path: string; checks: readonly CheckResult[]; report?: Report; links?: Links};

/** What the work has produced, as against where the user is in it. */
export type StoreData = {
  evidence?: Evidence;
  notes: readonly Note[];
  /** The notes changed after they were loaded or last sealed. */
  notesUnsealed: boolean;
  notesSavedIn?: string;
  plan?: SealPlan;
  /** Why the answers in the package form cannot be used as they stand. */
  objection?: string;
  /** The bundles sealed in this sitting, each with the number of events on show then. */
  sealed: ReadonlyArray<{result: SealResult; events: number}>;
  verifications: readonly Verification[];
  /** The history of each file that has been looked at, by its id in the tree. */
  versions: ReadonlyMap<number, readonly FileVersion[]>;
  /** The account of the last thing that was written to disk. */
  written?: {card: Card; copy: Row['copy']};
};

export const noData: StoreData = {notes: [], notesUnsealed: false, sealed: [], verifications: [], versions: new Map()};

export const notesInScope = ({evidence, notes}: StoreData) => notes.filter(({event}) => isInScope(evidence!.opened, event));
