// Which events are only further records of another: one `rm` may leave a call, a result, a notice, two captures and a receipt.
import type {Case} from '../case/case.ts';
import type {Timeline} from '../model/event.ts';
import {inSlices, type Work} from '../runtime/work.ts';
import {includesSorted} from '../util/lists.ts';

const spokenOrDone = ['prompt', 'message', 'call'] as const;

/** An agent may note a prompt when it is typed, and again when it is sent. */
function noticeOfPrompt(timeline: Timeline, prompt: number) {
  const [before] = timeline.walk(prompt, -1);
  const isSame = before !== undefined && timeline.outline(before).kind === 'notice' && timeline.event(before).text === timeline.event(prompt).text;
  return isSame ? before : undefined;
}

/** An agent notes its backups just before or after the change or the prompt that they are for. */
function occasionOf(timeline: Timeline, backup: number, changes: Uint32Array) {
  const [[before], [after]] = [timeline.walk(backup, -1, spokenOrDone), timeline.walk(backup, 1, spokenOrDone)];
  return [before, after].find(each => each !== undefined && (includesSorted(changes, each) || timeline.outline(each).kind === 'prompt')) ?? -1;
}

/** For each position, the action that it is a further record of, or -1. A finding is always an action of its own. */
export async function findActions({timeline, links, findings}: Pick<Case, 'timeline' | 'links' | 'findings'>, work: Work) {
  const actionOf = new Int32Array(timeline.length).fill(-1);
  const each = async <T>(items: ArrayLike<T>, visit: (item: T) => void) =>
    inSlices(items.length, 'Arranging the timeline', work, index => visit(items[index]!));

  await each(timeline.ofKind('result', 'notice'), position => {
    actionOf[position] = timeline.outline(position).partner ?? -1;
  });
  await each(timeline.ofKind('prompt'), prompt => {
    const notice = noticeOfPrompt(timeline, prompt);
    if (notice !== undefined) actionOf[notice] = prompt;
  });
  const changes = timeline.changingFiles();
  await each(timeline.ofKind('backup'), backup => {
    actionOf[backup] = occasionOf(timeline, backup, changes);
  });
  const isWitness = new Uint8Array(timeline.length);
  for (const position of timeline.ofKind('capture', 'receipt', 'ref')) isWitness[position] = 1;
  await each(links, ({type, event, other}) => {
    const [action, witness] = [timeline.positionOf(event), timeline.positionOf(other)];
    if (type === 'witness' && action !== undefined && witness !== undefined && isWitness[witness]) actionOf[witness] = action;
  });
  for (const {position} of findings) actionOf[position] = -1;
  // A record of a record belongs to the first one's action.
  return actionOf.map(action => (action >= 0 && actionOf[action]! >= 0 ? actionOf[action]! : action));
}
