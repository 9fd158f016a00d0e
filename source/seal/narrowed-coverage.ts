// What a narrowed bundle says about the search. It admits to every place and every failure, but names only its own.
import {dirname} from 'node:path';
import type {Case} from '../case/case.ts';
import type {Collection} from '../collect/collection.ts';
import type {InferredGap} from '../evidence/finding.ts';
import {groupBy} from '../evidence/lists.ts';
import {isWithin} from '../evidence/paths.ts';
import type {Searched, Source} from '../evidence/source.ts';
import {counted} from '../evidence/text.ts';
import type {Selected} from './selection.ts';

// Places that every home has, whose paths say nothing about any project.
const usualPlace = /\/\.(?:claude\/(?:projects|history\.jsonl|file-history)|codex\/(?:sessions|history\.jsonl)|(?:ba|z)sh_history|local\/share\/fish\/fish_history|depose\/captures)$/;

/** Where a folder that the evidence names lies on this machine, going by a source of a copied home or an image. */
function asRead(folder: string, {path, recordedPath = path}: Source) {
  let root = recordedPath;
  while (root !== dirname(root) && !isWithin(folder, root)) root = dirname(root);
  const below = recordedPath.slice(root.length);
  return path.endsWith(below) ? path.slice(0, path.length - below.length) + folder.slice(root.length) : folder;
}

export function coverageWithin(opened: Case, selection: readonly Selected[], gaps: InferredGap[]): Pick<Collection, 'searched' | 'settings' | 'gaps'> {
  const sources = selection.map(({source}) => source);
  const folders = opened.sessions.flatMap(({cwd}) => (cwd !== undefined && sources[0] ? asRead(cwd, sources[0]) : []));
  const own = [...sources.map(({path}) => path), ...folders];
  const leadsToOwn = (path: string) => own.some(each => isWithin(each, path));
  const settings = opened.settings.filter(({path}) => leadsToOwn(path.replace(/\/\.(?:claude|codex)\/(?!.*\/\.(?:claude|codex)\/).*$/, '')))
    // A user's own settings list other projects by path.
    .map(each => ({...each, entries: each.entries.filter(({name, value}) => !namesOtherPlace(`${name} ${value}`))}));

  function namesOtherPlace(text: string) {
    const cwds = opened.sessions.flatMap(({cwd}) => cwd ?? []);
    return (text.match(/(?<![\w.*-])~?\/[^\s"'():*,]+/g) ?? []).some(path => !cwds.some(cwd => isWithin(path.replace(/^\/+/, '/'), cwd)));
  }

  const isNamed = ({path}: Searched) => path === '' || usualPlace.test(path) || leadsToOwn(path) || settings.some(each => each.path === path);
  const others = groupBy(opened.searched.filter(place => !isNamed(place)), ({what, status}) => `${what}\n${status}`);
  const searched = [
    ...opened.searched.filter(place => isNamed(place)),
    ...Array.from(others.values(), places => ({...places[0]!, path: '', detail: `${counted(places.length, 'place')} outside the scope`})),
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
