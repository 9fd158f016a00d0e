// The analysis as the front ends see it: narrowed to a scope, with whatever is costly put off until it is asked for.
import {rulesetYaml, type Ruleset} from '../detect/rules/ruleset.ts';
import {openHostFiles} from '../host/host-files.ts';
import {chooseIncidents} from '../incidents/choose.ts';
import {byUrgency} from '../incidents/urgency.ts';
import type {Event} from '../model/event.ts';
import type {Finding} from '../model/finding.ts';
import type {Scope, Source} from '../model/source.ts';
import {secretsWithin} from '../secrets/held.ts';
import {listSecrets, valuesThatAreNames} from '../secrets/list.ts';
import {createMasker} from '../secrets/mask.ts';
import {applyScope} from '../timeline/scope.ts';
import {createSearch} from '../timeline/search.ts';
import {once} from '../util/once.ts';
import {clip} from '../util/text.ts';
import type {Case, CaseRequest} from './case.ts';
import {traceCauses} from './cause-and-effect.ts';
import type {Analysis} from './open-case.ts';

/** What every scope of one analysis has in common. */
type Whole = ReturnType<typeof wholeOf>;
type Host = string | undefined;

export function caseOf(analysis: Analysis, {incidents: names = [], ...request}: CaseRequest, ruleset: Ruleset, scope: Scope) {
  const opened = narrow(wholeOf(analysis, request, ruleset), scope);
  return names.length === 0 ? opened : opened.narrowTo(names);
}

function wholeOf(analysis: Analysis, request: CaseRequest, ruleset: Ruleset) {
  const {collection, timeline, attachments, matchesAt, sources, linksAt, receiptReports} = analysis;
  const {bytesOf, foundOf, changedSources, knownSecrets} = analysis;
  const {live, bundles} = collection;
  const allHosts = new Set(sources.length > 0 ? sources.map(({host}) => host) : [collection.host]);
  const hosted = <T extends object>(items: T[]) => (allHosts.size > 1 ? items.map(item => ({host: collection.host, ...item})) : items);
  const secretValues = () => knownSecrets.flatMap(({forms}) => forms);
  const masker = once(() => createMasker(secretValues(), valuesThatAreNames(analysis, secretValues())));
  const mask = (text: string) => (request.revealSecrets ? text : masker().mask(text));
  const {search, filter} = createSearch(timeline, attachments, matchesAt);

  const common = {
    request, live, timeline, sources, bundles, attachments, receiptReports, knownSecrets,
    searched: hosted(collection.searched),
    settings: hosted(collection.settings),
    ...traceCauses({...analysis, mask}),
    matchesAt, linksAt, mask, search, bytesOf, foundOf, changedSources, secretValues,
    close() {
      analysis.close();
      timeline.forget();
    },
    ruleset: async () => rulesetYaml(ruleset),
    summary: (position: number) => summarise(timeline.event(position), mask),
  } satisfies Partial<Case>;
  return {analysis, common, allHosts, filter, allSecrets: once(async () => listSecrets(analysis))};
}

function hostsOf({analysis: {timeline}, allHosts}: Whole, shown: Uint32Array) {
  const isPartial = allHosts.size > 1 && shown.length < timeline.length;
  const shownHosts = isPartial ? Array.from(shown, position => timeline.hostAt(position)) : [];
  return [...shownHosts.length > 0 ? new Set(shownHosts) : allHosts].sort((a = '', b = '') => (a < b ? -1 : 1));
}

/** Only what is listed is narrowed, so a scope loses no earlier script and makes no false gap. */
function narrow(whole: Whole, scope: Scope): Case {
  const {analysis, common} = whole;
  const {timeline} = analysis;
  const {shown, sessions, leftOut} = applyScope(timeline, analysis.sessions, scope);
  const isShown = new Uint8Array(timeline.length);
  for (const position of shown) isShown[position] = 1;
  const inScope = <T extends {position: number}>(items: readonly T[]) => items.filter(({position}) => isShown[position]);
  const isInScope = (id: string) => shown.length === timeline.length || isShown[timeline.positionOf(id)!] === 1;
  const hosts = hostsOf(whole, shown);
  const {incidents, findings} = byUrgency(analysis.groups, ({position}) => isShown[position] === 1);
  const recovery = once(async () => accountForFiles(whole, shown, findings, hosts));

  return {
    ...common, hosts, shown, sessions, incidents, findings,
    request: {...common.request, scope},
    host: hosts.length === 1 ? hosts[0] : undefined,
    counts: {events: shown.length, calls: timeline.ofKind('call').filter(position => isShown[position]).length},
    searched: [...common.searched, ...leftOut],
    links: analysis.links.filter(({event, other}) => isInScope(event) && isInScope(other)),
    notAnalysed: inScope(analysis.notAnalysed),
    unreadScripts: analysis.unreadScripts.map(script => ({...script, runs: script.runs.filter(position => isShown[position])}))
      .filter(({runs}) => runs.length > 0).sort((a, b) => b.runs.at(-1)! - a.runs.at(-1)!),
    gaps: inScope(analysis.gaps),
    secrets: once(async () => secretsWithin(analysis, shown, await whole.allSecrets(), isInScope)),
    recovery,
    async knownFiles(work = {}) {
      const {listKnownFiles} = await import('../recover/known-files.ts');
      return listKnownFiles({timeline, shown, recovery: await recovery(), hostFiles: openHostFiles(analysis.collection)}, work);
    },
    async gitBundles() {
      const {preserveCommits} = await import('../git/preserved-commits.ts');
      return preserveCommits((await recovery()).commits, analysis.collection, timeline);
    },
    narrow: other => narrow(whole, other),
    narrowTo: names => narrow(whole, {...scope, incidents: chooseIncidents(names, incidents, analysis.groups, timeline)}),
    filter: async (query, work) => whole.filter(shown, query, work),
    async firstAid() {
      const {assessFirstAid} = await import('../recover/first-aid/first-aid.ts');
      const isSealed = (source: Source) => common.foundOf(source).bundle !== undefined;
      return assessFirstAid({...common, shown, findings, isSealed, taken: async () => (await recovery()).taken});
    },
  };
}

/** What the findings in scope destroyed, and what of it can be had back. It may ask git, so it waits until it is wanted. */
async function accountForFiles({analysis, allHosts}: Whole, shown: Uint32Array, findings: Finding[], hosts: Host[]) {
  const {timeline, attachments, history, matchesAt, links, hostFiles, collection, scriptChanges} = analysis;
  const hostFacts = {...analysis.hostFacts, files: hostFiles.facts};
  const inputs = {timeline, attachments, history, findings, matchesAt, links, shown, collection, hostFiles, hostFacts, scriptChanges};
  return allHosts.size > 1
    ? (await import('../recover/each-host.ts')).accountForEachHost(inputs, hosts)
    : (await import('../recover/account.ts')).accountForFiles(inputs);
}

const shownLength = 400;
// Masking sees far more than is shown, so the cut never falls inside a secret that it could have recognised.
const maskedLength = 16_000;

/** An event's text on one line. */
function summarise(event: Event, mask: (text: string) => string) {
  const text = mask(clip(event.text.trimStart(), maskedLength)).trim().slice(0, shownLength * 4);
  return clip(text.replace(/\s*\n\s*/g, 'command' in event ? ' ; ' : ' '), shownLength);
}
