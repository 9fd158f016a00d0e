// First aid for lost files that only a running process still holds.
import {heldFiles} from '../../host/stores/held-files.ts';
import type {Timeline} from '../../model/event.ts';
import type {Finding} from '../../model/finding.ts';
import type {FirstAid, TakenFile} from '../../model/loss.ts';
import {globBase, isGlob} from '../../util/globs.ts';
import {groupBy} from '../../util/lists.ts';
import {baseName, foldersAbove, isWithin, type Path} from '../../util/paths.ts';
import {counted, shellWord} from '../../util/text.ts';

type Inputs = {timeline: Timeline; findings: readonly Finding[]; taken: () => Promise<readonly TakenFile[]>};

const mostNamed = 3;

/** Most deleted files that are open are programs' own scratch. For those, first aid does not wait for the list of losses. */
function mayBeLost({timeline, findings}: Inputs) {
  const folders = [...new Set(findings.flatMap(({position}) => timeline.outline(position).cwd ?? []))];
  const patterns = [...timeline.paths()].filter(path => isGlob(path)).map(path => globBase(path));
  return (path: Path) => [...folders, ...patterns].some(folder => isWithin(path, folder))
    || [path, ...foldersAbove(path)].some(each => timeline.touching(each).length > 0);
}

export async function heldFileAdvice(inputs: Inputs): Promise<FirstAid['copyFirst']> {
  const isNear = mayBeLost(inputs);
  const held = heldFiles().filter(({size, path}) => size > 0 && isNear(path));
  if (held.length === 0) return [];
  const lost = new Set((await inputs.taken()).map(({path}) => path));
  const files = [...groupBy(held.filter(({path}) => lost.has(path)), ({path}) => path).values()].map(all => all.toSorted((a, b) => b.time - a.time)[0]!);
  const others = files.length - mostNamed;
  const named = files.slice(0, mostNamed).map(({pid, place, path}) => ({
    advice: `Copy ${baseName(path)} before process ${pid} ends: it is deleted, and lasts only while it is open. Run this on another disk.`,
    command: `cp ${place} ${shellWord(`./${baseName(path)}`)}`,
  }));
  if (others <= 0) return named;
  return [...named, {advice: `Stop nothing yet: processes hold ${counted(others, 'more lost file')} open.`, command: 'depose-tui recover --out rescued'}];
}
