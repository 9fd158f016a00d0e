import {randomBytes} from 'node:crypto';
import type {Case, CaseRequest} from '../../case/case.ts';
import {mergeNotes} from '../../case/notes-file.ts';
import {openCase} from '../../case/open-case.ts';
import {readSources} from '../../case/selection.ts';
import type {Work} from '../../runtime/work.ts';
import {isNarrowed} from '../../timeline/scope.ts';
import {totalBytes} from '../../util/lists.ts';
import {counted} from '../../util/text.ts';
import {writeContents, type SealSetup} from './contents/contents.ts';
import {checkUnchanged, SourceChanged} from './contents/raw-copy.ts';
import {signed} from './keys/key-store.ts';
import {existingSigner, newSigner} from './keys/signer.ts';
import type {SealOptions, SealResult} from './options.ts';
import {writeBundle} from './output/bundle-writer.ts';
import {diskWarning, type Destination} from './output/destination.ts';
import {checkedAuthorities, countsOf, listed, placeOf, refuseEmpty} from './plan.ts';
import {attestationFiles, clockNotice, noTimestamp, timestamped, type Attested, type Authorities} from './timestamp/authority.ts';
import {ulid} from './ulid.ts';

const mostTries = 3;

type Attempt = SealSetup & {destination: Destination; authorities: Authorities; onStreaming(): void};

const withoutTimestamp = 'Try again, name another authority with --tsa URL, or leave out --require-timestamp and run "depose-tui anchor" later.';

function noticesOf({signer, destination: {recipients}}: Attempt, {problem, clockAheadMs}: Attested, {secrets, notesLeftOut}: {secrets: number; notesLeftOut: number}) {
  return [
    signer.notice,
    problem && `The timestamp is pending: ${problem}. "depose-tui anchor" adds one later, also on another machine.`,
    clockAheadMs && clockNotice(clockAheadMs),
    recipients.length > 0 && `It is encrypted to ${counted(recipients.length, 'recipient')}, and cannot be opened without the key file of one: --identity FILE.`,
    secrets > 0 && recipients.length === 0 && `The bundle holds ${counted(secrets, 'secret')} in clear. To show events without them, use "depose-tui disclose".`,
    notesLeftOut > 0 && `${counted(notesLeftOut, 'note')} on events outside this bundle ${notesLeftOut === 1 ? 'was' : 'were'} left out.`,
  ].filter(notice => typeof notice === 'string');
}

async function sealWhole(opened: Case, attempt: Attempt, work: Work): Promise<SealResult> {
  const {destination, authorities, signer: {key, origin}, options, onChange} = attempt;
  const {signal} = work;
  if (destination.form === 'stream') {
    await checkUnchanged(opened, onChange);
    attempt.onStreaming();
  }

  return writeBundle(destination, async writer => {
    const {manifest: unsigned, notesLeftOut} = await writeContents(opened, writer, attempt, work);
    if (authorities.urls.length > 0) work.onProgress?.({step: 'Asking for a timestamp', done: 0, total: 0});
    const attested = await timestamped(signed(unsigned, key), {authorities, key: () => key, signal});
    if (attested.problem && options.requireTimestamp) throw noTimestamp(attested.problem, 'nothing was sealed', withoutTimestamp);
    for (const [path, content] of attestationFiles(attested.manifest)) await writer.add(path, content);

    const {bundleId, rootHash, timestamps: [stamp], counts: {events, gaps}} = attested.manifest;
    const counts = {...await countsOf(opened), events, gaps};
    return {
      path: destination.path,
      bundleId,
      rootHash,
      keyFingerprint: key.fingerprint,
      keyIsNew: origin === 'new',
      anchorStatus: stamp ? 'anchored' : 'pending',
      timestamp: stamp && {authority: stamp.tsa, time: stamp.timestamp},
      counts,
      sources: readSources(opened).map(source => listed(opened, {source, bytes: source.bytes})),
      bytes: totalBytes(writer.written.values()),
      notices: noticesOf(attempt, attested, {secrets: counts.secrets, notesLeftOut}),
    };
  }, {signal});
}

async function sealOnce(opened: Case, attempt: Attempt, work: Work) {
  const notes = mergeNotes(...opened.bundles.map(bundle => bundle.notes), attempt.options.notes);
  const withNotes = {...attempt, options: {...attempt.options, notes}};
  if (!isNarrowed(opened.request.scope)) return sealWhole(opened, withNotes, work);
  const narrowed = await (await import('./narrowed-case.ts')).narrowedCase(opened, attempt.onChange, work);
  try {
    return await sealWhole(narrowed, withNotes, work);
  } finally {
    narrowed.close();
  }
}

/** A transcript is sealed whole, so one that spans two projects tells of both. */
function otherProjectNotices({request: {scope}, incidents, narrow}: Case) {
  if (!scope.incidents) return [];
  const sessions = [...new Set(incidents.flatMap(each => each.sessions))];
  const others = narrow({sessions: []}).incidents.filter(({folder}) => incidents.every(own => own.folder !== folder));
  return sessions.flatMap(session => {
    const other = others.find(each => each.sessions.includes(session));
    return other ? `Session ${session} also worked in ${other.folder}, and raw/ holds its whole transcript. To share less, use "depose-tui disclose".` : [];
  });
}

/** A source that changes ends the attempt while another can follow. On the last it is only noted. */
function watchChanges(mayRetry: boolean, notices: string[]) {
  const watch = {
    mayRetry,
    unsettled: new Set<string>(),
    onStreaming() {
      watch.mayRetry = false;
    },
    onChange({path}: {path: string}) {
      if (watch.mayRetry) {
        notices.push(`${path} changed or vanished after it was read, so the evidence was read again.`);
        throw new SourceChanged();
      }

      watch.unsettled.add(`${path} was being rewritten. Its copy may not be whole, and its events are sealed as gaps.`);
    },
  };
  return watch;
}

/** If a source changes under it, this reads the evidence again. On the last try it seals the rest, and says what it could not. */
export async function sealEvidence(request: CaseRequest, options: SealOptions, work: Work = {}, ready?: Case): Promise<SealResult> {
  const bundleId = ulid(Date.now(), randomBytes(16));
  // Wrong options are refused before any evidence is read. The key is read once only, since --key may name a pipe.
  placeOf(options, [], bundleId);
  const authorities = checkedAuthorities(options);
  let signer = existingSigner(options.keyFile);
  const notices: string[] = [];
  for (let tries = 1; ; tries++) {
    const opened = (tries === 1 && ready) || await openCase({...request, revealSecrets: false}, work);
    const changes = watchChanges(tries < mostTries, notices);
    const {onChange, onStreaming, unsettled} = changes;
    try {
      const destination = placeOf(options, opened.bundles.map(({path}) => path), bundleId);
      refuseEmpty(opened);
      if (opened.bundles.length > 0) notices.push(...await (await import('./sealed-input.ts')).refuseDamagedAmong(opened, work));
      // Only a question has to wait for the losses. Otherwise they are worked out while the bundle is written.
      const warning = tries === 1 && options.confirm && await diskWarning(opened, destination);
      if (warning) await options.confirm?.(warning);
      signer ??= newSigner({keep: destination.form !== 'stream'});
      const overlaps = changes.mayRetry && destination.form === 'folder';
      const sealedAt = new Date().toISOString();
      const attempt = {bundleId, signer, options, destination, authorities, sealedAt, overlaps, onChange, onStreaming};
      const result = await sealOnce(opened, attempt, work);
      const written = warning || await diskWarning(opened, destination);
      if (written) notices.push(written);
      notices.push(...otherProjectNotices(opened));
      return {...result, notices: [...result.notices, ...new Set(notices), ...unsettled].map(notice => opened.mask(notice))};
    } catch (error) {
      if (!(error instanceof SourceChanged) || !changes.mayRetry) throw error;
    } finally {
      if (opened !== ready) opened.close();
    }
  }
}

/** Seals a case that is open. One that shows secrets is first opened afresh, so that it masks them. */
export async function seal(opened: Case, options: SealOptions, work: Work = {}) {
  const {request} = opened;
  return sealEvidence(request, options, work, request.revealSecrets ? undefined : opened);
}
