// Every file that the evidence knows, to be browsed.
import type {Case, Recovery} from '../case/case.ts';
import {looksLikeFile} from '../files/files.ts';
import {stateNow} from '../files/now.ts';
import type {HostFiles} from '../host/host-files.ts';
import type {EventId} from '../model/event.ts';
import {withOtherVersions, type FileState, type LostFile, type StateNow, type TakenFile} from '../model/loss.ts';
import {flatMapInSlices, type Work} from '../runtime/work.ts';
import {isGlob} from '../util/globs.ts';
import {groupBy, includesSorted} from '../util/lists.ts';
import {foldersAbove, type Path} from '../util/paths.ts';
import {versionsInTime, type FileVersion} from './versions-in-time.ts';

export type KnownFile = {
  path: Path;
  /** As a lost file's. */
  host?: string | null;
  /** The event that lost it, or else the last that names it. */
  position?: number;
  /** The events that took a version of it. */
  lostIn: EventId[];
  /** How it was lost, if it was. */
  how?: TakenFile['how'];
  /** The version that was lost, or else the last that is known. */
  main: FileVersion;
  versions(work: Work): Promise<FileVersion[]>;
  /** Undefined where the disk is not at hand. */
  isOnDisk(): boolean | undefined;
  /** Undefined too for a file that is large, or may hold a login. */
  contentOnDisk(): Uint8Array | undefined;
  compareWithDisk(state: FileState): StateNow;
};

/** What `hostFiles` is asked here must not be what a bundle keeps: looking at a file is no reason to seal it. */
type Inputs = Pick<Case, 'timeline' | 'shown'> & {recovery: Recovery; hostFiles: HostFiles};

const fileActions = new Set<string | undefined>(['read', 'write', 'edit', 'patch']);

// A command's word may be a variable, a device or no path at all, and most hidden names with no extension are folders.
const noFile = /[$`<>|\n]|^\/(?:dev|proc)\/|(?:^|\/)\.(?!env$|\w*(?:rc|ignore|attributes|profile)$)[^./]*$/;

const mayBeFile = (path: Path) => looksLikeFile(path) && !isGlob(path) && !noFile.test(path);

async function filesOfHost({timeline, shown, recovery, hostFiles}: Inputs, host: LostFile['host'], work: Work) {
  const lost = groupBy(withOtherVersions(recovery.files), ({path}) => path);
  const taken = groupBy(recovery.taken, ({path}) => path);
  const paths = [...new Set([...lost.keys(), ...timeline.paths()])];
  const folders = new Set(paths.flatMap(path => foldersAbove(path)));

  function isFile(path: Path, position: number) {
    const {kind, action, outcome} = timeline.outline(position);
    if (outcome === 'failed' || outcome === 'rejected' || !includesSorted(shown, position)) return false;
    return kind === 'backup' || fileActions.has(action) || (action !== 'search' && mayBeFile(path));
  }

  function fileAt(path: Path): KnownFile {
    const {history} = recovery;
    const [positions, losses] = [timeline.touching(path), lost.get(path) ?? []];
    const [loss] = losses;
    const lostAt = timeline.positionOf(loss?.event ?? '');
    const at = lostAt ?? positions.at(-1);
    const disk = () => hostFiles.diskOf(at === undefined ? host ?? undefined : timeline.hostAt(at));
    return {
      path,
      host,
      position: at,
      lostIn: losses.flatMap(({event}) => event ?? []),
      how: loss?.isAside ? 'dropped' : loss && taken.get(path)?.find(({position}) => position === lostAt)?.how,
      main: {loss, state: loss?.state ?? (() => history.at(path))},
      versions: async each => versionsInTime({timeline, history, path, positions, losses}, each),
      isOnDisk() {
        const entry = disk().at(path);
        return entry && entry.type !== 'absent';
      },
      contentOnDisk: () => disk().content(path),
      compareWithDisk: state => stateNow(disk(), state),
    };
  }

  return flatMapInSlices(paths, 'Listing the files', work, path =>
    (lost.has(path) || (!folders.has(path) && timeline.touching(path).some(position => isFile(path, position))) ? fileAt(path) : []));
}

export async function listKnownFiles(inputs: Inputs, work: Work) {
  const hosts = inputs.recovery.byHost;
  if (!hosts) return filesOfHost(inputs, undefined, work);
  const files: KnownFile[][] = [];
  for (const {host = null, ...own} of hosts) files.push(await filesOfHost({...inputs, ...own}, host, work));
  return files.flat();
}
