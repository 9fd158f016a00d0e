import type {Case} from '../../case/case.ts';
import {selectSources, type Selected} from '../../case/selection.ts';
import {isNarrowed} from '../../timeline/scope.ts';
import {usageError} from '../../util/error.ts';
import {totalBytes} from '../../util/lists.ts';
import {existingSigner} from './keys/signer.ts';
import type {SealCounts, SealOptions, SealPlan} from './options.ts';
import {destinationOf, sharesDisk} from './output/destination.ts';
import {addressOf, authoritiesOf} from './timestamp/authority.ts';

// An event's line, and its share of the narrative and the diffs, on real transcripts.
const bytesPerEvent = 1300;
const fixedBytes = 200_000;

export const placeOf = ({out, recipients}: SealOptions, bundles: readonly string[], bundleId = '<id>') =>
  destinationOf(out ?? `incident-${bundleId}${recipients?.length ? '.zip.age' : ''}`, bundles, recipients);

export function checkedAuthorities(options: SealOptions) {
  const authorities = authoritiesOf(options);
  if (options.requireTimestamp && authorities.urls.length === 0) {
    throw usageError('--require-timestamp needs the network, and --offline or DEPOSE_OFFLINE forbids it.', 'Leave one of them out.');
  }

  return authorities;
}

export function refuseEmpty({shown}: Case) {
  if (shown.length === 0) throw usageError('There are no events to seal.', 'Widen --session, --since or --until, or name other evidence.');
}

export const countsOf = async (opened: Case): Promise<SealCounts> => ({
  events: opened.shown.length,
  findings: opened.findings.length,
  secrets: isNarrowed(opened.request.scope)
    ? await (await import('./narrowed-case.ts')).secretsHeld(opened)
    : (await opened.secrets()).filter(({firstSeen, usedIn}) => firstSeen ?? usedIn[0]).length,
  gaps: opened.gaps.length,
  unreadable: opened.searched.filter(({status}) => status === 'unreadable').length,
});

export const listed = (opened: Case, {source, records, bytes}: Selected) =>
  ({path: opened.mask(source.path), kind: source.format, bytes, excerpt: records !== undefined || source.excerpt !== undefined});

export async function planSeal(opened: Case, options: SealOptions): Promise<SealPlan> {
  const destination = placeOf(options, opened.bundles.map(({path}) => path));
  const authorities = checkedAuthorities(options);
  const signer = existingSigner(options.keyFile);
  refuseEmpty(opened);
  const selection = selectSources(opened);
  const sources = selection.map(selected => listed(opened, selected));
  const isOnDisk = !opened.request.demo && opened.bundles.length === 0;
  const places = [...selection.map(({source}) => source.path), ...opened.live ? opened.sessions.flatMap(({cwd}) => cwd ?? []) : []];
  return {
    path: destination.path,
    sources,
    bytes: totalBytes(sources) + fixedBytes + bytesPerEvent * opened.shown.length,
    counts: await countsOf(opened),
    authorities: authorities.urls.map(url => addressOf(url)),
    onDamagedDisk: isOnDisk && sharesDisk(destination, places),
    keyFingerprint: signer?.key.fingerprint,
  };
}
