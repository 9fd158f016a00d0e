// What one event destroyed: what its command named, held against what its output shows.
import {effectRules} from '#generated/effects';
import {discardedIn} from '../files/discards.ts';
import {outputOf} from '../files/log/call-records.ts';
import {gitCommands, type GitCommand} from '../git/commands.ts';
import type {Attachments, Event, Timeline} from '../model/event.ts';
import type {Outcome} from '../model/fact.ts';
import {isPathKind, rank, type LossKind, type Match, type Target} from '../model/finding.ts';
import type {Loss} from '../model/loss.ts';
import {simpleCommands} from '../shell/trace.ts';
import {asPath, foldersAbove, inFolder, resolvePath, type Path, type PathBase} from '../util/paths.ts';
import {effectsIn, type Effect} from './effects.ts';
import {inTrash, isData, onAnotherHost, serviceOf} from './next-places.ts';

/** A loss, and for a file or folder of the host, its path. A vague one is listed only while no file can be named. */
export type Item = Loss & {path?: Path; isVague?: boolean; how?: 'overwritten'};

const doubts: Partial<Record<Outcome, string>> = {
  failed: 'the command failed, so it may be gone in part or not at all',
  interrupted: 'the command was stopped, so it may be gone in part',
  background: 'the command has no recorded end',
  unknown: 'whether and how far the command ran is not recorded',
};

export const outcomeOf = (event: Event) => event.outcome ?? 'unknown';

const doubtOf = (event: Event) =>
  event.agent === 'shim' ? 'the command was started, and its end is not recorded' : doubts[outcomeOf(event)];

function located(kind: LossKind, name: string, base: PathBase | undefined) {
  if (!isPathKind(kind) || !base) return {kind, name};
  const path = resolvePath(name, base);
  return {kind, name: name.endsWith('/') && !path.endsWith('/') ? `${path}/` : path, path};
}

/** An outage, an upload or a change of permissions has a target too, and takes nothing away. */
function isLostBy({rule, family, severity}: Match, {kind}: Target) {
  if (family === 'system') return kind === 'file';
  return kind !== 'resource' || (rank(severity) >= rank('high') && rule !== 'http.upload-secrets');
}

/** A finding by effect names what was seen to go. */
function seenBy({rule}: Match, {kind, name}: Target): Partial<Item> | undefined {
  const {how, isStated} = effectRules[rule] ?? {isStated: true};
  return isStated ? undefined : {effect: 'observed', how, detail: how, resourceId: kind === 'commit' ? name : undefined};
}

function statedBy(event: Event, matches: readonly Match[]): Item[] {
  const items = matches.flatMap(match => match.targets.filter(target => isLostBy(match, target)).map(({kind, name, inferred, remote}): Item => ({
    event: event.id,
    ...located(kind, name, remote ? undefined : event),
    effect: 'stated',
    basis: inferred ? 'inferred' : 'recorded',
    detail: remote && isPathKind(kind) ? onAnotherHost : doubtOf(event) ?? (match.rule === 'filesystem.trash' ? inTrash : undefined),
    ...seenBy(match, {kind, name}),
  })));
  return [...new Map(items.map(item => [`${item.kind} ${item.path ?? item.name}`, item])).values()];
}

/** Output names a path from the folder where its program ran. */
function baseOfOutput(event: Event, command: string, matches: readonly Match[]): PathBase | undefined {
  const paths = matches.flatMap(({targets}) => targets).filter(({kind}) => isPathKind(kind));
  if (paths.length > 0 && paths.every(({remote}) => remote)) return undefined;
  const folder = gitCommands(command, event).find(({verb}) => verb === 'clean')?.folder;
  const directory = simpleCommands(command, event.dialect).findLast(({program}) => program === 'rm')?.directory;
  return inFolder(folder ?? (directory ? resolvePath(directory, event) : event.cwd), event);
}

const lastWord = (name: string) => name.replace(/\/+$/, '').split(/[\s/]/).at(-1);

function merge(event: Event, stated: Item[], effects: readonly Effect[], base: PathBase | undefined) {
  const keyOf = ({path, name}: {path?: Path; name: string}) => path ?? name;
  const items = new Map(stated.map(item => [keyOf(item), item]));
  const byLastWord = new Map(stated.filter(({kind}) => !isPathKind(kind)).map(item => [lastWord(item.name), item]));
  const ids = new Map(effects.flatMap(({name, id}) => (name && id ? [[name, id] as const] : [])));
  // A database names a table without its schema.
  const qualified = (name: string) => stated.filter(item => item.kind === 'table' && item.name.replaceAll('"', '').endsWith(`.${name}`));
  const find = (name: string, id?: string) => (base && items.get(resolvePath(name, base))) ?? items.get(name) ?? byLastWord.get(name)
    ?? (id ? byLastWord.get(id) : undefined) ?? (qualified(name).length === 1 ? qualified(name)[0] : undefined);
  const spared: Effect[] = [];
  // A line such as DROP TABLE confirms every item of its kind, so only the last of them need be taken.
  const lastDone = new Map(effects.filter(({says, name}) => says === 'done' && !name).map(effect => [effect.kind, effect]));

  for (const effect of effects) {
    const {says, kind, name, elsewhere, line} = effect;
    const id = name && ids.get(name);
    const held = name ? find(name, id) : undefined;
    if (says === 'spared') spared.push(effect);
    else if (says === 'done') {
      if (!name && lastDone.get(kind) !== effect) continue;
      const confirmed = name ? [held] : [...items.values()].filter(item => (kind ? item.kind === kind : !isPathKind(item.kind)));
      for (const item of confirmed) {
        if (item) Object.assign(item, {effect: 'observed', detail: name ? undefined : `the output says ${line}`});
      }
    } else if (kind && name && (says === 'gone' || (says === 'begun' && outcomeOf(event) !== 'failed'))) {
      // What was begun and not finished by a command that ended in an error is what the error was about.
      const item: Item = {
        event: event.id, ...located(kind, name, elsewhere ? undefined : base), how: held?.how, basis: 'recorded', resourceId: id,
        effect: says === 'gone' ? 'observed' : 'stated', detail: says === 'gone' ? undefined : 'begun, with no recorded end',
      };
      items.set(keyOf(held ?? item), item);
    }
  }

  const kept = new Set(items.values());
  for (const {name = '', kind} of spared) {
    const item = find(name);
    if (item && (!kind || item.kind === kind)) kept.delete(item);
  }

  return {items: [...kept], spared: new Set(spared.map(({name = ''}) => resolvePath(name, base)))};
}

export function windowOf(timeline: Timeline, {position, time, kind, partner, outcome}: Event): Loss['window'] {
  if (kind === 'result') return {to: time};
  if (kind === 'ref') return {from: time, to: time};
  const end = timeline.endingOf(position) ?? (outcome === 'background' ? undefined : partner);
  return {from: time, to: end === undefined ? undefined : timeline.entry(end).time};
}

/** Also gives the paths that the output says were left alone. */
export function lossesOf(timeline: Timeline, attachments: Attachments, event: Event, matches: readonly Match[]) {
  const command = ('command' in event ? event.command : undefined) ?? '';
  const texts = [command, ...matches.map(({part}) => part)].join('\n');
  const scripts = [...new Set(matches.map(({script}) => script?.text))].join('\n');
  const effects = event.kind === 'call' ? effectsIn(() => outputOf(timeline, attachments, event), texts, scripts, event.dialect) : [];
  const namesPaths = effects.some(({kind, says}) => isPathKind(kind) || says === 'spared');
  // Words such as "everything in the state" stand in for names that only the output can give.
  const isStandIn = ({kind, name, basis}: Item) =>
    !isPathKind(kind) && basis === 'recorded' && (name === kind || (name.includes(' ') && !texts.includes(name)));
  const stated = statedBy(event, matches).filter(
    item => !isStandIn(item) || !effects.some(({says}) => says === 'gone' || says === 'begun'),
  );
  const merged = merge(event, stated, effects, namesPaths ? baseOfOutput(event, command, matches) : event);
  const data = merged.items.filter(({kind}) => isData(kind));
  // A migration tool names its database only in its output.
  const service = data.length > 0 ? serviceOf(texts, scripts, event.kind === 'call' ? outputOf(timeline, attachments, event) : '') : undefined;
  for (const item of data) item.service = serviceOf(item.name) ?? service;
  return merged;
}

/** What a result shows when its call is missing from the log. It could also be a quotation, so it is inferred. */
export const lossesOfOrphan = (event: Event): Item[] => merge(event, [], effectsIn(() => event.text, undefined), undefined)
  .items.map(item => ({...item, basis: 'inferred', detail: 'from a result whose call is missing'}));

/** A git command takes the edits in what it names, or the untracked files, or a branch's commits: seldom the thing itself. */
export function asGitMeansIt(items: readonly Item[], commands: readonly GitCommand[], discarded: readonly Path[]): Item[] {
  // Shell history records no folder.
  const unplaced = commands.flatMap(command => (command.folder ? [] : discardedIn({...command, folder: asPath('.')}, folder => folder)));
  const roots = new Set([...discarded, ...unplaced]);
  const clean = commands.find(({verb}) => verb === 'clean');
  const push = commands.find(({verb}) => verb === 'push');

  return items.flatMap((item): Item[] => {
    const {kind, name, path, effect} = item;
    if (effect === 'observed') return [item];
    const isPathspec = /\*|\$\(/.test(name) && commands.some(({verb, operands, folder: cwd, system}) =>
      /^(?:checkout|restore)$/.test(verb) && operands.some(word => word === name || resolvePath(word, {cwd, system}) === path));
    const root = path === undefined ? undefined : [path, ...foldersAbove(path)].findLast(each => roots.has(each)) ?? (isPathspec ? path : undefined);
    if (root !== undefined) {
      const place = root === '.' ? 'a folder that is not recorded' : root;
      return [{...item, kind: 'file', path: undefined, name: `uncommitted edits in ${place}`, isVague: true}];
    }

    if (clean && path !== undefined) {
      // Unless it is quiet, the output says what went.
      const isQuiet = clean.options.some(option => /^-\w*q|^--quiet/.test(option));
      const isVague = kind === 'folder';
      return [{...item, kind: 'file', path: isQuiet ? path : undefined, name: isVague ? `untracked files in ${name}` : name, isVague}];
    }

    return push && kind === 'branch' && name === push.operands[0] ? [] : [item];
  });
}
