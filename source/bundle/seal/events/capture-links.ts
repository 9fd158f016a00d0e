// The format ties each captured intent to its effect, follows file hashes from one to the next, and demands a gap wherever that fails.
import {sha256} from '#sha256';
import type {Case} from '../../../case/case.ts';
import type {EventOf} from '../../../model/event.ts';
import type {FileHash} from '../../../model/fact.ts';
import type {Fields} from '../../../util/json-values.ts';
import {clip, isoTime} from '../../../util/text.ts';
import {ulid} from '../ulid.ts';

export type ExtraGap = {id: string; time?: number; session?: string; reason: string; affected: string; detail: string; expected: boolean};

type HashedFile = {sha256: string | null; bytes: number | null};

type Captured = {position: number; id: string; time?: number; session?: string; files: Map<string, HashedFile>};

const mostFiles = 200;
const longestPath = 4096;

const details: Record<string, string> = {
  effect_without_intent: 'A call\'s end was captured and its start was not. Capture may have been installed, or have failed, in between.',
  intent_without_effect: 'A call\'s start was captured and its end was not. It may have been refused, interrupted or still running.',
  unwitnessed_file_change: 'A file changed between two captured calls. An editor or a shell command does that.',
};

const pairingKey = ({session, toolUseId, inputHash, tool, command, path}: EventOf<'capture'>) =>
  JSON.stringify([session, toolUseId ?? inputHash ?? [tool, command, path]]);

/** A null hash is a file that was not there. With no hash from before the call, nothing is claimed. */
function changeOf(before: string | null | undefined, after: string | null) {
  if (before === undefined) return undefined;
  if (before === after) return 'unchanged';
  if (before === null) return 'created';
  return after === null ? 'deleted' : 'modified';
}

/** A capture, and the events that it witnesses. */
const linkedWith = ({linksAt, timeline}: Case, position: number) =>
  [position, ...linksAt(position).flatMap(({event, other}) => [event, other]).flatMap(id => timeline.positionOf(id) ?? [])];

/** The capture itself may have no outcome, but the call that it witnesses has. */
const wasRefused = (opened: Case, position: number) => linkedWith(opened, position).some(each => opened.timeline.entry(each).outcome === 'rejected');

/** A capture, the events that it witnesses, and their results. */
const recordsAbout = (opened: Case, position: number) =>
  new Set(linkedWith(opened, position).flatMap(each => [each, opened.timeline.entry(each).partner ?? each]));

/**
 * The files that a captured call hashed while it wrote or printed a secret, and every hash that was taken of them.
 * Such a hash would confirm a guess. Verifiers read these fields, so they cannot be committed: they stay in raw/.
 */
function secretFiles(opened: Case) {
  const {timeline} = opened;
  const decoder = new TextDecoder();
  const holdsSecret = (position: number) => {
    const text = decoder.decode(timeline.record(position));
    return opened.mask(text) !== text;
  };

  const captures = Array.from(opened.secretValues().length > 0 ? timeline.ofKind('capture') : [], position => {
    const event = timeline.event(position);
    return {position, files: (event.kind === 'capture' && event.files) || []};
  });
  const tainted = captures.filter(({position, files}) =>
    files.length > 0 && [...recordsAbout(opened, position)].some(each => holdsSecret(each)));
  const paths = new Set(tainted.flatMap(({files}) => files.map(({path}) => path)));
  const hashes = new Set(captures.flatMap(({files}) => files.flatMap(({path, sha256}) => (sha256 && paths.has(path) ? sha256 : []))));
  return {paths, hashes};
}

/** `positions` are the captures that are sealed as such. `fixed` holds the fields that verifiers read, which may never be committed. */
export function linkCaptures(opened: Case, positions: Iterable<number>) {
  const fixed = new Map<number, Fields>();
  const gaps: ExtraGap[] = [];
  const waiting = new Map<string, Captured[]>();
  const lastHash = new Map<string, string | null>();
  const covered = new Set(opened.gaps.flatMap(({reason, affected}) => affected.map(id => `${reason} ${id}`)));
  const secret = secretFiles(opened);
  const isShown = ({path, sha256: hash}: FileHash) => hash !== undefined && !secret.paths.has(path) && !(hash && secret.hashes.has(hash));
  const asName = (text: string) => clip(opened.mask(text), longestPath).toWellFormed();

  function addGap(reason: string, {id, time, session}: Captured, expected: boolean) {
    if (covered.has(`${reason} ${id}`)) return;
    gaps.push({id: ulid(time ?? 0, sha256(id + reason)), time, session, reason, affected: id, detail: details[reason]!, expected});
  }

  function intent(event: EventOf<'capture'>, captured: Captured) {
    const changedUnseen = [...captured.files].some(([path, file]) => lastHash.has(path) && lastHash.get(path) !== file.sha256);
    if (changedUnseen) addGap('unwitnessed_file_change', captured, true);
    if (event.phase === 'before') waiting.set(pairingKey(event), [...waiting.get(pairingKey(event)) ?? [], captured]);
    const fileArgs = Array.from(captured.files, ([path, file]) => ({path, preSha256: file.sha256, sizeBytes: file.bytes}));
    return {source: event.phase === 'before' ? 'claude-pretooluse' : 'shell-shim', fileArgs};
  }

  function effect(event: EventOf<'capture'>, captured: Captured) {
    // The latest: an earlier attempt at the same command that was refused has no end.
    const start = waiting.get(pairingKey(event))?.pop();
    if (!start) addGap('effect_without_intent', captured, false);
    const files = Array.from(captured.files, ([path, {sha256: postSha256, bytes: sizeBytes}]) => {
      const preSha256 = start?.files.get(path)?.sha256;
      lastHash.set(path, postSha256);
      return {path, preSha256, postSha256, sizeBytes, change: changeOf(preSha256, postSha256)};
    });
    const intentEventIdSource = start ? (event.toolUseId ? 'recorded' : 'correlated') : 'none';
    return {
      kind: 'effect',
      source: 'claude-posttooluse',
      toolName: asName(event.tool),
      intentEventId: start?.id ?? null,
      intentEventIdSource,
      files,
    };
  }

  for (const position of positions) {
    const event = opened.timeline.event(position);
    if (event.kind !== 'capture') continue;
    const {id, time, session} = event;
    const hashed = (event.files ?? []).filter(file => isShown(file)).slice(0, mostFiles);
    const files = new Map(
      hashed.map(file => [asName(file.path), {sha256: file.sha256 ? asName(file.sha256) : null, bytes: file.bytes ?? null}]),
    );
    const fields = (event.phase === 'after' ? effect : intent)(event, {position, id, time, session, files});
    fixed.set(position, {...fields, captureSchemaVersion: 3, capturedAt: isoTime(time) ?? '', capturedAtSource: 'recorded'});
  }

  for (const captured of [...waiting.values()].flat()) addGap('intent_without_effect', captured, wasRefused(opened, captured.position));
  return {fixed, secretHashes: secret.hashes, gaps: gaps.sort((a, b) => (a.id < b.id ? -1 : 1))};
}
