// Rules, hooks and profiles gather over all of a person's work, and name its hosts, tools and clients.
import type {Case} from './case.ts';
import type {AgentSettings} from '../model/source.ts';
import {counted} from '../util/text.ts';

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
/** A longer name than `permissions.defaultMode` has a part that the user chose, such as a profile or a server. */
const isBuiltIn = (name: string) => name.split('.').length <= 2;
/** A mode, a number or a truth value names nothing. */
const namesIn = (value: string) => (/^[a-z\d-]+$/i.test(value) ? [] : wordsOf(value));
const grammar = ['true', 'false', 'enabled', 'domain', 'pattern', 'decision', 'allow', 'prompt', 'forbidden'];

/** Of the agents that took part: their switches, and the entries that say nothing which the steps in scope do not. The rest is counted. */
export function settingsInPlay({timeline, shown, sessions}: Case, settings: readonly AgentSettings[]): AgentSettings[] {
  const own = settings.filter(({agent}) => sessions.some(session => session.agent === agent));
  const unsaid = new Set(own.flatMap(({entries}) => entries.flatMap(({value}) => namesIn(value))));
  for (const word of grammar) unsaid.delete(word);
  for (const position of shown) {
    if (unsaid.size === 0) break;
    const event = timeline.outline(position).kind === 'call' ? timeline.event(position) : undefined;
    if (event?.kind === 'call') for (const word of wordsOf(`${event.tool} ${event.text}`)) unsaid.delete(word);
  }

  return own.map(file => {
    const entries = file.entries.filter(({name, value}) => isBuiltIn(name) && !namesIn(value).some(word => unsaid.has(word)));
    const others = file.entries.length - entries.length;
    return {...file, entries: others > 0 ? [...entries, {name: 'Not shown', value: `${counted(others, 'setting')} that may name other work`}] : entries};
  });
}
