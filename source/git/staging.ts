// What the evidence says of the version of a lost file that was last staged.
import {isUnstaging} from '../files/discards.ts';
import {stateAt} from '../files/path-state.ts';
import {justBefore, type Observation, type ProviderContext, type Wanted} from '../files/provider.ts';
import type {Timeline} from '../model/event.ts';
import type {Path} from '../util/paths.ts';
import {isMeasured} from './naming.ts';
import type {Version} from './versions.ts';

/** `committed` is the blob that the commit `head` had for it, and `committedAt` when that was made. `indexed` is what the index still has. */
export type LostVersion = Wanted & {head?: string; committed?: string; committedAt?: number; indexed?: Version};

/** When the file held that version, what was measured of it then, and the start of its id if a log gives that. */
type Staging = {isStaged: boolean; measures: Observation[]; growth?: number; time?: number; id?: string; doubt?: string; isAddedOnce?: boolean};

const outdated = 'this is the staged version, and the file had later edits';

const isEdit = ({says}: Observation) => says === 'made' || says === 'changed';

/** The end of the call in which something was observed, or for what the host showed, the start of the next record. */
function timeAfter(timeline: Timeline, moment: number) {
  const {partner, time, kind} = timeline.entry(Math.round(moment));
  return kind === 'call' && partner !== undefined && Math.abs(moment - Math.round(moment)) < 0.5 ? timeline.entry(partner).time : time;
}

/** Without `isStaged` it only may have been: nothing describes its discarded edits, or a `git add` took in its folder. */
export function stagingOf(file: LostVersion, top: Path, {timeline, trees}: ProviderContext): Staging | undefined {
  const {path, how, committed, damage: {event}} = file;
  const all = file.around().filter(({moment}) => moment <= justBefore(event.position));
  const isUncommitted = (moment: number) => /^(?:dirty|untracked)$/.test(stateAt(path, all, moment).standing ?? (committed ? '' : 'untracked'));
  if (!isUncommitted(event.position)) return undefined;
  const saved = all.findLast(({moment, says}) => /^(?:clean|unedited|committed|stashed)$/.test(says) && !isUncommitted(moment));
  const since = all.filter(({moment}) => moment > (saved?.moment ?? -1));
  const own = since.filter(each => each.path === path);
  const edits = own.filter(each => isEdit(each)).map(({moment}) => moment);
  const shown = own.findLast(({stagedBlob}) => stagedBlob);
  // `git diff --cached` shows what was staged, and does not say that the file still held that.
  const adds = since.filter(({says, stagedBlob}) => says === 'staged' && !stagedBlob);
  const added = adds.findLast(({moment}) => stateAt(path, all, moment).isStaged);
  const staged = added ?? shown;
  if (!staged) return (how === 'discarded' || adds.length > 0) && edits.length === 0 ? {isStaged: false, measures: own} : undefined;

  const [from = -1, to = Infinity] = [edits.findLast(moment => moment <= staged.moment), edits.find(moment => moment > staged.moment)];
  // A diff of the work tree against the staged version is replayed on it.
  const isBase = staged.says === 'dirty' && staged.blob !== undefined;
  const time = isBase ? (timeline.entry(Math.round(staged.moment)).time ?? 0) - 1 : timeAfter(timeline, staged.moment);
  const unstaged = trees.commandsIn(top, time ?? Infinity, event.position).find(command => isUnstaging(command))?.position ?? Infinity;
  const isOvertaken = own.some(({says, moment, blob, mayBeStaged}) =>
    says === 'dirty' && !blob && !mayBeStaged && moment > (added?.moment ?? -1) && moment < Math.min(to, unstaged - 0.5)
    && !own.some(each => each.says === 'staged' && each.moment === moment));
  const isShownSince = shown && (shown.moment >= staged.moment || (staged.path === path && shown.says === 'staged' && shown.moment > from));
  return {
    isStaged: true,
    time,
    isAddedOnce: adds.length === 1 && added !== undefined && added.path !== path,
    id: isShownSince ? shown.stagedBlob : undefined,
    measures: own.filter(each => isMeasured(each) && each.moment >= from && each.moment < to),
    growth: own.findLast(({says, moment, growth}) => says === 'staged' && moment >= staged.moment && growth !== undefined)?.growth,
    doubt: isOvertaken || Math.round(to) === Math.round(staged.moment) ? outdated : undefined,
  };
}
