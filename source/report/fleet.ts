// Many hosts at a glance: a row to each, for triage and the narrative alike.
import {agentOf} from '../agents/index.ts';
import {derive, type MaskedCase} from '../case/masked-case.ts';
import {needsLook} from '../model/finding.ts';
import {groupBy} from '../util/lists.ts';
import {counted} from '../util/text.ts';
import type {BundleCheck} from './bundle-checks.ts';
import {incidentRows} from './incidents.ts';
import {agentName} from './wording.ts';

export const isBypass = ({agent, mode}: {agent: string; mode?: string}) => mode !== undefined && Boolean(agentOf(agent)?.bypassModes?.test(mode));

/** For each host in scope, its calls in a bypass mode, and those for which the log gives no mode that could be one. */
const modesByHost = (opened: MaskedCase) => derive(opened, ({timeline, shown, hosts}) => {
  const tallies = new Map(hosts.map(host => [host, {calls: 0, unknown: 0, modes: new Set<string>()}]));
  const isCall = new Set(timeline.ofKind('call'));
  for (const position of shown) {
    if (!isCall.has(position)) continue;
    const entry = timeline.entry(position);
    const tally = tallies.get(entry.host)!;
    if (entry.mode === undefined || !agentOf(entry.agent)?.bypassModes) tally.unknown++;
    if (!isBypass(entry)) continue;
    tally.calls++;
    tally.modes.add(entry.mode!);
  }

  return Array.from(tallies.values(), ({calls, unknown, modes}) => ({calls, unknown, modes: [...modes].sort()}));
});

/** For each host in scope, the places in `opened.bundles` of the bundles that hold its sources. */
export const bundlesByHost = (opened: MaskedCase) => derive(opened, ({sources, bundles, hosts, foundOf}) => {
  const places = new Map(bundles.map((bundle, index) => [bundle, index]));
  const own = new Map(hosts.map(host => [host, new Set<number>()]));
  for (const source of sources) {
    const {bundle} = foundOf(source);
    if (bundle && places.has(bundle)) own.get(source.host)?.add(places.get(bundle)!);
  }

  return Array.from(own.values(), indexes => [...indexes]);
});

/** Hosts that do not verify come first, and then each by its worst incident. Empty for a single host. `checks` are those of `opened.bundles`. */
export async function fleetOf(opened: MaskedCase, checks: readonly BundleCheck[]) {
  if (opened.hosts.length < 2) return [];
  const ranked = incidentRows(opened, (await opened.recovery()).losses).map((incident, urgency) => ({...incident, urgency}));
  const incidents = groupBy(ranked.filter(needsLook), ({host}) => host);
  const sessions = groupBy(opened.sessions, ({host}) => host ?? null);
  const [modes, bundles] = [modesByHost(opened), bundlesByHost(opened)];
  const rows = opened.hosts.map((name, index) => {
    const host = name ?? null;
    const own = incidents.get(host) ?? [];
    const [worst] = own;
    const checked = bundles[index]!.flatMap(place => checks[place] ?? []);
    return {
      urgency: checked.every(({ok}) => ok) ? worst?.urgency ?? ranked.length : -1,
      row: {
        host,
        worst: worst ? {id: worst.id, title: worst.title, assessment: worst.assessment, severity: worst.severity, to: worst.to, mayBeRunning: worst.mayBeRunning} : null,
        incidents: own.length,
        agents: [...new Set((sessions.get(host) ?? []).map(({agent}) => agent))].sort(),
        bypass: {...modes[index]!},
        bundles: checked.map(({path}) => path),
        verifies: checked.length > 0 ? checked.every(({ok}) => ok) : null,
      },
    };
  });
  return rows.sort((a, b) => a.urgency - b.urgency).map(({row}) => row);
}

export type FleetRow = Awaited<ReturnType<typeof fleetOf>>[number];

export const mostHeldFirst = <S extends {hosts?: readonly string[]}>(secrets: readonly S[]) =>
  secrets.toSorted((a, b) => (b.hosts?.length ?? 0) - (a.hosts?.length ?? 0));

function bypassWords({calls, unknown}: FleetRow['bypass']) {
  if (calls > 0) return counted(calls, 'call');
  return unknown > 0 ? 'not recorded' : 'none';
}

/** A row's cells in words. */
export const fleetWords = ({worst, incidents, agents, bypass, verifies}: FleetRow) => ({
  worst: worst
    ? `${worst.title}${worst.mayBeRunning ? ', may still be running' : ''}${incidents > 1 ? ` (and ${incidents - 1} more)` : ''}`
    : 'none found',
  agents: agents.map(agent => agentName(agent)).join(', ') || 'none',
  bypass: bypassWords(bypass),
  verifies: verifies === null ? 'not sealed' : (verifies ? 'yes' : 'NO'),
});
