// Every text that a file is known to have held, oldest first.
import type {FileHistory} from '../files/log/file-history.ts';
import {lineCount} from '../files/log/fragments.ts';
import type {Step} from '../files/log/known.ts';
import type {Timeline} from '../model/event.ts';
import type {FileState, LostFile} from '../model/loss.ts';
import {inSlices, type Work} from '../runtime/work.ts';
import type {Path} from '../util/paths.ts';

export type FileVersion = {
  /** It reads the evidence again, so that a long history holds no text. */
  state(): FileState;
  /** `made`: that step left the file so. `after`: it was the last to act on the file. `seen`: no step that names the file explains it. */
  origin?: {how: 'made' | 'after' | 'seen'; position: number};
  /** Set if this version was lost. */
  loss?: LostFile;
};

/** `positions` are the events of the file's own host that name it. */
export type FileTrail = {timeline: Timeline; history: FileHistory; path: Path; positions: readonly number[]; losses: readonly LostFile[]};

/** What is known of a text, without what records spell in different ways: line endings, a byte-order mark, blank space at its ends. */
type Text = {pieces: string[]; isAll: boolean};

function textOf({content, fragments = [], totalLines = Infinity}: FileState): Text {
  const pieces = content ? [new TextDecoder().decode(content)] : fragments.map(({text}) => text);
  const isAll = content !== undefined || (pieces.length === 1 && fragments[0]!.startLine === 1 && lineCount(pieces[0]!) >= totalLines - 1);
  return {pieces: pieces.map(piece => piece.replaceAll('\r\n', '\n').trim()), isAll};
}

const holds = (larger: Text, smaller: Text) => smaller.pieces.every(piece => larger.pieces.some(each => each.includes(piece)));
const isSame = (a: Text, b: Text) => a.pieces.length === b.pieces.length && a.pieces.every((piece, index) => piece === b.pieces[index]);

/** Whether both can be views of one version. */
const agree = (a: Text, b: Text) => (a.isAll ? (b.isAll ? isSame(a, b) : holds(a, b)) : !b.isAll || holds(b, a));

const lookingSteps = new Set<Step['type']>(['seen', 'beside', 'diff', 'version']);
const gradeOrder = ['none', 'partial', 'whole'];

/** A look at the file. `step` is set if it is taken just after that step acted on the file. */
type Sample = {position: number; state(): FileState; step?: number; loss?: LostFile};

function samplesOf({timeline, history, path, positions, losses}: FileTrail): Sample[] {
  const logged = positions.flatMap((position, index): Sample[] => {
    const {partner = position} = timeline.outline(position);
    const next = positions[index + 1];
    const after = next === undefined ? undefined : (partner > position ? Math.min(partner, next) : next);
    return [
      {position, state: () => history.at(path, position)},
      {position: position + 0.5, step: position, state: () => history.at(path, after)},
    ];
  });
  const lost = losses.map((loss): Sample => ({position: timeline.positionOf(loss.event ?? '') ?? Infinity, state: loss.state, loss}));
  return [...logged, ...lost].sort((a, b) => a.position - b.position);
}

export async function versionsInTime(trail: FileTrail, work: Work) {
  const {timeline, history, path} = trail;
  const samples = samplesOf(trail);
  const versions: FileVersion[] = [];
  let last: {version: FileVersion; text: Text; grade: number} | undefined;
  /** The last step that acted on the file, unless a version has been put down to it. */
  let acted: number | undefined;

  await inSlices(samples.length, 'Going through the file\'s versions', work, index => {
    const {position, step, loss, state: read} = samples[index]!;
    const acts = step !== undefined && history.stepsAt(step, path).after.some(({type}) => !lookingSteps.has(type));
    if (acts) acted = step;
    // The file itself never held what a dropped stash or branch did.
    if (loss?.isAside) return void versions.push({state: read, loss});
    const state = read();
    if (state.grade === 'none' && !loss) return;
    const now = {text: textOf(state), grade: gradeOrder.indexOf(state.grade)};
    const previous = last?.version;
    const isNoChange = last !== undefined && (isSame(last.text, now.text) || (acted === undefined && agree(last.text, now.text)));
    if (previous && isNoChange && !(loss && (previous.loss ?? state.grade === 'none'))) {
      // The lost version has been held against every other source, so it stands for the rest.
      if (!loss && (previous.loss ?? now.grade < last!.grade)) return;
      if (loss ?? acted === undefined) Object.assign(previous, {state: read, loss});
      last = {...now, version: previous};
    } else {
      const isCited = acted !== undefined && state.events.includes(timeline.idAt(acted));
      const shownAt = loss ? timeline.positionOf(state.events.at(-1) ?? '') : Math.floor(position);
      const seen = shownAt === undefined ? undefined : {how: 'seen', position: shownAt} as const;
      versions.push({state: read, loss, origin: acted === undefined ? seen : {how: isCited ? 'made' : 'after', position: acted}});
      acted = undefined;
      last = {...now, version: versions.at(-1)!};
    }
  });
  return versions;
}
