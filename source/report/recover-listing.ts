// What `recover` prints. Everything here is masked; the restored files themselves are not.
import {join} from 'node:path';
import {derive, type MaskedCase} from '../case/masked-case.ts';
import {gitIn} from '../git/commands.ts';
import type {Gap, Note} from '../model/finding.ts';
import {withOtherVersions, type LostCommit, type LostFile} from '../model/loss.ts';
import {extentWords, runsOf} from '../recover/extent.ts';
import type {Restored} from '../recover/restore.ts';
import {clip, counted, durationWords, isoTime, printable, shellWord} from '../util/text.ts';
import {gradeCounts} from './groups.ts';
import {noteWords} from './notes.ts';
import {hostOf, summaryOf} from './quotes.ts';
import {onHost, utc} from './wording.ts';

function versionRow(opened: MaskedCase, file: LostFile) {
  const {timeline} = opened;
  const state = file.state();
  const position = file.event === undefined ? undefined : timeline.positionOf(file.event);
  const lostAt = position === undefined ? undefined : timeline.entry(position).time;
  return {
    path: file.path,
    grade: state.grade,
    exact: state.exact ?? false,
    now: state.now ?? 'unknown',
    from: state.from,
    extent: derive(state, extentWords),
    bytes: derive(state, ({content}) => content?.length ?? null),
    lines: derive(state, runsOf),
    totalLines: state.totalLines ?? null,
    asOf: isoTime(state.time),
    ageSeconds: lostAt === undefined || state.time === undefined || state.time > lostAt ? null : Math.round((lostAt - state.time) / 1000),
    caveat: state.caveat || null,
    event: file.event ?? null,
    command: file.event === undefined ? null : summaryOf(opened, file.event).text,
    events: state.events,
  };
}

type Recovered = {
  files: readonly LostFile[];
  commits: readonly LostCommit[];
  gaps: readonly Gap[];
  incomplete: ReadonlyArray<{event: string; reason: string}>;
  nextPlaces: readonly string[];
  notes: readonly Note[];
  restored?: Restored;
  notices?: string[];
};

/** Where a repository's lost commits were put and the command that brings them back, or why they could not be kept. */
export function preservedCommits(folder: string, {repository, commits, file, failure}: Restored['gitBundles'][number]) {
  const path = file && join(folder, file);
  const fetch = path && `${gitIn(repository)} fetch ${shellWord(path)} 'refs/heads/*:refs/heads/*'`;
  const text = path
    ? `The lost commits of ${repository} are safe from git gc in ${path}. To get them back as branches: ${fetch}`
    : `The lost commits of ${repository} could not be kept, because ${failure}. Run their rescue commands before any git gc.`;
  return {repository, commits, file: path ?? null, text};
}

export function recoverListing(opened: MaskedCase, {files, commits, gaps, incomplete, nextPlaces, notes, restored, notices = []}: Recovered) {
  const causes = new Set([...withOtherVersions(files), ...commits].map(({event}) => event));
  return {
    hosts: opened.hosts.map(host => host ?? null),
    files: files.map(file => ({
      ...versionRow(opened, file),
      host: file.host ?? opened.host ?? null,
      otherVersions: (file.others ?? []).map(other => versionRow(opened, other)),
    })),
    incomplete: incomplete.map(({event, reason}) => ({event, command: summaryOf(opened, event).text, reason})),
    commits: commits.map(({id, event, rescue, repository, subject, inObjectStore}) => ({
      id,
      event,
      host: hostOf(opened, event),
      rescue,
      repository: repository ?? null,
      subject: subject ?? null,
      inObjectStore: inObjectStore ?? null,
    })),
    gaps: [...opened.gaps.filter(({reason}) => reason === 'git_unavailable'), ...gaps]
      .map(({reason, detail, affected}) => ({reason, detail, affected})),
    nextPlaces,
    notes: notes.filter(({event}) => causes.has(event)),
    restored: restored
      ? {folder: restored.folder, index: restored.index, files: restored.files.filter(({written}) => written.length > 0).length}
      : null,
    gitBundles: restored?.gitBundles.map(bundle => derive(opened, () => preservedCommits(restored.folder, bundle))) ?? [],
    notices,
  };
}

type Data = ReturnType<typeof recoverListing>;
type Version = ReturnType<typeof versionRow>;

const nowWords = {missing: 'It is missing now.', changed: 'The file there now has other content.', same: 'It is already back: the file there now is the same.'};
const mostReasons = 5;
const commandLength = 60;

function* versionLines({grade, extent, from, asOf, ageSeconds, caveat, now}: Version) {
  const when = asOf ? `, as of ${utc(asOf)}${ageSeconds === null ? '' : ` (${durationWords(ageSeconds * 1000, Math.floor)} before the loss)`}` : '';
  yield `           ${grade === 'none' ? from : `${extent} from ${from}${when}`}`;
  if (caveat) yield `           Note: ${caveat}.`;
  if (now !== 'unknown') yield `           ${nowWords[now]}`;
}

function* incompleteLines({incomplete}: Data) {
  yield 'This list may be incomplete:';
  for (const {command, reason} of incomplete.slice(0, mostReasons)) yield `  ${clip(command, commandLength)}: ${reason}`;
  if (incomplete.length > mostReasons) yield `  and ${counted(incomplete.length - mostReasons, 'more reason')}, which --json lists`;
}

function* fileLines({files, hosts, incomplete}: Data) {
  yield `${counted(files.length, 'file')}: ${gradeCounts(files)}${incomplete.length > 0 ? '. There may be more.' : ''}`;
  for (const file of files) {
    yield `  ${file.grade.padEnd(7)}  ${file.path}${onHost({hosts}, file.host)}`;
    yield* versionLines(file);
    for (const other of file.otherVersions.filter(({grade}) => grade !== 'none')) {
      yield `           Also, ${other.grade}, as it was before \`${clip(other.command ?? '', commandLength)}\`:`;
      yield* versionLines(other);
    }
  }
}

function* commitLines({commits, hosts}: Data) {
  yield `${counted(commits.length, 'commit')} to rescue. These commands are only printed; run them before any git gc.`;
  for (const {id, host, subject, rescue, inObjectStore} of commits) {
    const absence = inObjectStore === false ? ' (not in this repository\'s objects: try another clone)' : '';
    yield `  ${id.slice(0, 7)}  ${subject ?? ''}${absence}`.trimEnd() + onHost({hosts}, host);
    yield `           ${rescue}`;
  }
}

export function* recoverListingText(data: Data, isPicked: boolean) {
  const {files, commits, gaps, notes, restored} = data;
  const nothing = isPicked
    ? 'The evidence holds no such file.'
    : 'No lost file is known from this evidence. --path GLOB looks up any file that it holds.';
  const sections: Array<Iterable<string>> = [files.length > 0 ? fileLines(data) : [nothing]];
  if (data.incomplete.length > 0) sections.push(incompleteLines(data));
  if (commits.length > 0) sections.push(commitLines(data));
  if (data.nextPlaces.length > 0) sections.push(['Where else to look:', ...data.nextPlaces.map(place => `  ${place}`)]);
  if (gaps.length > 0) sections.push(['Not everything could be searched, so more may be lost, or may survive:', ...gaps.map(({detail}) => `  ${detail}`)]);
  if (notes.length > 0) {
    sections.push(['The examiner\'s notes on these losses:', ...notes.map(note => `  Event ${note.event}, ${noteWords(note)}`)]);
  }

  const versions = files.some(({otherVersions}) => otherVersions.some(({grade}) => grade !== 'none')) ? ', other versions included,' : '';
  if (restored) sections.push([`Wrote ${counted(restored.files, 'file')}${versions} below ${restored.folder}, listed in ${restored.index}.`, ...data.notices]);
  else if (files.some(({grade}) => grade !== 'none')) sections.push(['Add --out DIR to write the files below a new folder, best on another disk.']);
  if (data.gitBundles.length > 0) sections.push(data.gitBundles.map(({text}) => text));
  for (const [index, section] of sections.entries()) {
    if (index > 0) yield '\n';
    for (const line of section) yield `${printable(line)}\n`;
  }
}
