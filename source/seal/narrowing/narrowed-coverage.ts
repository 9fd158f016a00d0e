// What a narrowed bundle says about the search. It admits to every place and every failure, but names only its own.
import type {Case} from '../../case/case.ts';
import type {Collection} from '../../collect/collection.ts';
import type {InferredGap} from '../../evidence/finding.ts';
import {groupBy} from '../../evidence/lists.ts';
import {homeOf, isWithin} from '../../evidence/paths.ts';
import type {Searched, Source} from '../../evidence/source.ts';
import {counted} from '../../evidence/text.ts';
import type {Selected} from './selection.ts';

// Places that every home has, whose paths say nothing about any project.
const usualPlaces = [
  '/.claude/projects', '/.claude/history.jsonl', '/.claude/file-history', '/.codex/sessions', '/.codex/history.jsonl',
  '/.bash_history', '/.zsh_history', '/.local/share/fish/fish_history', '/.depose/captures',
];

const unnamed = '(outside the scope)';
const belowAgentFolder = /\/\.(?:claude|codex)\/(?!.*\/\.(?:claude|codex)\/).*$/;

/** Where a folder that the evidence names may lie on this machine, going by a source of the same copied home or image. */
function placesOf(cwd: string, {path, recordedPath = path, home}: Source) {
  const recordedHome = homeOf({cwd, home});
  const inHome = recordedHome && isWithin(cwd, recordedHome) ? [path.replace(belowAgentFolder, '') + cwd.slice(recordedHome.length)] : [];
  return [...inHome, path.endsWith(recordedPath) ? path.slice(0, -recordedPath.length) + cwd : cwd];
}

export function coverageWithin(opened: Case, selection: readonly Selected[], gaps: InferredGap[]): Pick<Collection, 'searched' | 'settings' | 'gaps'> {
  const sources = selection.map(({source}) => source);
  const cwds = opened.sessions.flatMap(({cwd}) => cwd ?? []);
  const folders = opened.sessions.flatMap(({id, cwd}) => {
    const source = sources.find(({sessions}) => sessions.includes(id));
    return cwd !== undefined && source ? placesOf(cwd, source) : [];
  });
  const own = [...sources.map(({path}) => path), ...folders];
  const leadsToOwn = (path: string) => own.some(each => isWithin(each, path));
  const settings = opened.settings.filter(({path}) => leadsToOwn(path.replace(belowAgentFolder, '')))
    // A user's own settings list other projects by path.
    .map(each => ({...each, entries: each.entries.filter(({name, value}) => !namesOtherPlace(`${name} ${value}`))}));

  function namesOtherPlace(text: string) {
    return (text.match(/(?<![\w.*-])~?\/[^\s"'():*,]+/g) ?? []).some(path => !cwds.some(cwd => isWithin(path.replace(/^\/+/, '/'), cwd)));
  }

  const isInOwnHome = (path: string) => usualPlaces.some(place => path.endsWith(place) && leadsToOwn(path.slice(0, -place.length)));
  const isNamed = ({path}: Searched) => ['', unnamed].includes(path) || isInOwnHome(path) || leadsToOwn(path) || settings.some(each => each.path === path);
  const others = groupBy(opened.searched.filter(place => !isNamed(place)), ({what, status}) => `${what}\n${status}`);
  const searched = [
    ...opened.searched.filter(place => isNamed(place)).map(place => (place.path === '' ? {...place, what: 'Not sealed', path: unnamed} : place)),
    ...Array.from(others.values(), places => ({...places[0]!, path: unnamed, detail: counted(places.length, 'place')})),
  ];

  const sessions = new Set<string | undefined>(sources.flatMap(source => (source.excerpt ? [] : source.session ?? [])));
  for (const position of opened.shown) {
    const {origin, session} = opened.timeline.entry(position);
    if (origin && session !== undefined) sessions.add(session);
  }

  const isOwn = ({affected, session, detail}: InferredGap) => affected.length > 0 || sessions.has(session) || sources.some(({path}) => detail.includes(path));
  const withheld = {detail: 'It concerns a source outside the scope, which is not named here.', session: undefined};
  return {searched, settings, gaps: gaps.map(gap => (isOwn(gap) ? gap : {...gap, ...withheld}))};
}
