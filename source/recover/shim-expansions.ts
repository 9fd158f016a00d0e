// What the variables in an `rm` stood for, where a shim recorded its arguments.
import type {Match} from '../model/finding.ts';
import {hasVariable} from '../util/paths.ts';
import type {Item} from './losses.ts';

/** Puts the names that the shim saw in place of those with variables. Another program's variables are still unknown. */
export function withExpansions(items: Item[], expanded: readonly Item[], matches: readonly Match[]): Item[] {
  const known = items.filter(({path}) => !hasVariable(path ?? ''));
  const unknown = items.find(({path}) => hasVariable(path ?? ''));
  const stated = new Set(known.map(({path}) => path));
  const found = expanded.filter(({path}) => !stated.has(path));
  const wentThroughShim = matches.every(({part, targets}) => part.startsWith('rm ') || !targets.some(({name}) => hasVariable(name)));
  return unknown && found.length > 0 && wentThroughShim
    ? [...known, ...found.map(({kind, name, path}): Item => ({...unknown, kind, name, path, basis: 'inferred'}))]
    : items;
}
