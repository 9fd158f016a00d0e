import type {AgentSettings, Searched, Session, Source} from '../../model/source.ts';
import {agentName} from '../../report/wording.ts';
import {groupBy} from '../../util/lists.ts';
import {byteSize, counted, withCommas} from '../../util/text.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import type {Evidence} from '../data.ts';
import {memoiseLast} from '../memoise.ts';
import {field, prose} from '../text/card.ts';
import {joined, line, span, type Tone} from '../text/line.ts';
import {Host} from './columns.tsx';
import {oneAfterAnother, rowsOf, type Listing, type Row, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {flat, shortSession} from './words.ts';

const Kind = ({kind, tone = 'faint'}: {kind: string; tone?: Tone}) => <Cell width={11} text={span(` ${kind}`, tone)}/>;

const PathAnd = ({path, remark}: {path: string; remark: string}) => <><Rest text={path} keep="end"/><Words text={span(remark, 'faint')}/></>;

const period = ({clock}: Lookup, {firstTime, lastTime}: Session | Source) => firstTime !== undefined && clock.period(firstTime, lastTime);

function sessionRow(lookup: Lookup, session: Session, {chosen, findings}: {chosen: boolean; findings: number}): Row {
  const {id, agent, host, cwd, events, firstPrompt, hasTranscript} = session;
  const asked = firstPrompt && flat(firstPrompt);
  const size = hasTranscript ? span(counted(events, 'event'), 'faint') : span('no transcript', 'warning');
  return {
    name: `${id} ${asked ?? ''}`,
    opens: {session: chosen ? undefined : id},
    copy: () => ({what: 'the session id', text: id}),
    columns: ({width}) => (
      <>
        {chosen ? <Kind kind="CHOSEN" tone="warning"/> : <Kind kind="session" tone="accent"/>}
        <Host lookup={lookup} host={host}/>
        <Cell width={8} text={shortSession(id)}/>
        <Words text={width >= 72 && span(lookup.clock.short(session.firstTime), 'faint')}/>
        <Rest text={asked ?? cwd}/>
        <Words text={findings > 0 ? span(counted(findings, 'finding'), 'bad') : size}/>
      </>
    ),
    card: () => ({
      title: line(span(`Session ${id}`, 'strong')),
      fields: [
        ...field('Missing', !hasTranscript
          && 'Its transcript was not found, so what was run in it, and by whom, cannot be established.', 'warning'),
        ...field('Agent', joined([agentName(agent), host, counted(events, 'event')])),
        ...field('Folder', cwd),
        ...field('Period', period(lookup, session)),
        ...field('Asked', asked && `“${asked}”`),
      ],
    }),
  };
}

function fileRow(lookup: Lookup, source: Source): Row {
  const {path, recordedPath, format, bytes, sha256, tally, host, agentVersion, grewWhileRead, extract, excerpt} = source;
  // A backup's own name is a hash, so its row names the file that it is a copy of.
  const isBackup = format === 'file-backup';
  const original = isBackup ? lookup.recovery?.history.originalOf(source) : undefined;
  const coverage = [
    `${withCommas(tally.events)} read as events`, `${withCommas(tally.duplicates)} duplicate`,
    `${withCommas(tally.bookkeeping)} bookkeeping`, `${withCommas(tally.gaps)} unreadable`,
  ];
  return {
    name: `${path} ${sha256} ${original ?? ''}`,
    opens: 'card',
    copy: () => ({what: 'the hash and path', text: `${sha256}  ${path}`}),
    columns: () => (
      <>
        {tally.gaps > 0 ? <Kind kind="file, gaps" tone="warning"/> : <Kind kind={isBackup ? 'backup' : 'file'}/>}
        <Host lookup={lookup} host={host}/>
        <PathAnd path={original ?? path} remark={`${sha256.slice(0, 8)} ${byteSize(bytes).padStart(8)}`}/>
      </>
    ),
    card: () => ({
      title: line(span(isBackup ? 'The agent\'s backup of a file' : format, 'strong')),
      fields: [
        ...field('Copy of', original),
        ...field('Path', path),
        ...field('On its host', recordedPath !== path && recordedPath),
        ...field('SHA-256', sha256),
        ...field('Size', joined([counted(bytes, 'byte'), grewWhileRead && span('it grew while it was read', 'warning')])),
        ...field('Coverage', tally.lines > 0
          ? `${counted(tally.lines, 'line')}: ${coverage.join(', ')}`
          : 'hashed, and read when an event refers to it'),
        ...field('Extract', extract && `made by extractor ${extract.version} from a store of ${counted(extract.storeBytes, 'byte')}; it is no file on disk`),
        ...field('Excerpt', excerpt && `of a file of ${counted(excerpt.wholeBytes, 'byte')} with SHA-256 ${excerpt.wholeSha256}`),
        ...field('Period', period(lookup, source)),
        ...field('Version', agentVersion),
      ],
    }),
  };
}

function searchedRow({what, path, host, status, detail}: Searched): Row {
  return {
    opens: 'card',
    columns: () => <><Kind kind={status} tone={status === 'absent' ? 'faint' : 'warning'}/><PathAnd path={path} remark={what}/></>,
    card: () => ({
      title: line(span(`${what}: ${status}`, 'strong')),
      fields: [...field('Looked in', path), ...field('Host', host), ...field('Why', detail)],
    }),
  };
}

function settingsRow({agent, path, host, entries}: AgentSettings): Row {
  return {
    opens: 'card',
    columns: () => <><Kind kind="settings"/><PathAnd path={path} remark={agentName(agent)}/></>,
    card: () => ({
      title: line(span('Settings as found, which may differ from those at the time', 'strong')),
      lead: prose(path, ...entries.map(({name, value}) => line(span(`${name}  `, 'faint'), value))),
      fields: field('Host', host),
    }),
  };
}

/** Every session is listed, so that another can be chosen. The files are those of the chosen one. */
const listingOf = memoiseLast((lookup: Lookup, {whole, session}: Evidence): Listing => {
  const {sources, searched, settings} = lookup.opened;
  const findings = groupBy(whole.findings, ({session: id, position}) => `${whole.timeline.entry(position).host} ${id}`);
  const findingsOf = ({host, id}: Session) => findings.get(`${host} ${id}`)?.length ?? 0;
  const files = sources.filter(each => session === undefined || each.session === session || each.sessions.includes(session));
  return {
    ...oneAfterAnother(
      rowsOf(whole.sessions, each => sessionRow(lookup, each, {chosen: each.id === session, findings: findingsOf(each)})),
      rowsOf(files, each => fileRow(lookup, each)),
      rowsOf(settings, each => settingsRow(each)),
      rowsOf(searched.filter(({status}) => status !== 'found'), each => searchedRow(each)),
    ),
    empty: {title: line('No sources'), lead: prose('Nothing was read.')},
    hasNames: true,
  };
});

export const sourcesView: View<'sources'> = {name: 'sources', listShare: 0.6, listing: ({lookup, evidence}) => listingOf(lookup, evidence)};
