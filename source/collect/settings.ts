// Settings files can hold API keys, so they are never sources: only their permission rules and hooks are taken.
import {join} from 'node:path';
import type {AgentSettings} from '../evidence/source.ts';
import type {Search} from './search.ts';

type Entries = AgentSettings['entries'];

const what = 'Agent settings';
const fields = (value: unknown) => Object.entries(typeof value === 'object' && value !== null ? value as Record<string, unknown> : {});
const field = (value: unknown, name: string) => fields(value).find(([key]) => key === name)?.[1];
const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

function claudeEntries(text: string): Entries {
  const settings: unknown = JSON.parse(text);
  const switches = fields(settings).filter(([name]) => ['disableAllHooks', 'cleanupPeriodDays', 'sandbox'].includes(name));
  const permissions = fields(field(settings, 'permissions'))
    .flatMap(([name, rules]) => [rules].flat().map(rule => [`permissions.${name}`, rule] as const));
  const hooks = fields(field(settings, 'hooks')).flatMap(([event, groups]) => [groups].flat().flatMap(group =>
    fields(field(group, 'hooks')).map(([, hook]) =>
      [`hook ${event} (${asText(field(group, 'matcher') || '*')})`, field(hook, 'command') ?? field(hook, 'type') ?? ''] as const)));
  return [...permissions, ...hooks, ...switches].map(([name, value]) => ({name, value: asText(value)}));
}

function codexEntries(text: string): Entries {
  let table = '';
  return text.split(/\r?\n/).flatMap(line => {
    table = /^\s*\[+(.+?)\]/.exec(line)?.[1] ?? table;
    const [, name, value] = /^\s*(approval_policy|sandbox_mode|network_access|writable_roots|trust_level)\s*=\s*(.+)/.exec(line) ?? [];
    return name && value ? [{name: table ? `${table}.${name}` : name, value}] : [];
  });
}

const codexRules = (text: string): Entries =>
  [...text.matchAll(/^prefix_rule\((.{1,2000}?)\)\s*$/gms)].map(([, rule]) => ({name: 'rule', value: rule!.replace(/\s+/g, ' ').trim()}));

function read(search: Search, agent: string, path: string, entriesOf: (text: string) => Entries) {
  const text = search.isFirst(`settings ${path}`) ? search.text(what, path) : undefined;
  if (text === undefined) return;
  try {
    search.collection.settings.push({agent, path, entries: entriesOf(text)});
    search.note(what, path, 'found');
  } catch {
    // The parser's message quotes the file, which may hold a key.
    search.note(what, path, 'skipped', 'it is not valid JSON');
  }
}

export function readClaudeSettings(search: Search, folder: string, names = ['settings.json', 'settings.local.json']) {
  for (const name of names) read(search, 'claude-code', join(folder, name), claudeEntries);
}

export function readCodexSettings(search: Search, folder: string) {
  read(search, 'codex', join(folder, 'config.toml'), codexEntries);
  // Its hooks have the shape of Claude Code's.
  read(search, 'codex', join(folder, 'hooks.json'), claudeEntries);
  const ruleFiles = search.list(what, join(folder, 'rules')).filter(name => name.endsWith('.rules'));
  for (const name of ruleFiles) read(search, 'codex', join(folder, 'rules', name), codexRules);
}
