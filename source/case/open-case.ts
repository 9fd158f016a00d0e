import {readFileSync} from 'node:fs';
import type {Collection} from '../collect/collection.ts';
import {discover} from '../collect/discover.ts';
import {loadRuleset, rulesetYaml, type Ruleset} from '../detect/ruleset.ts';
import {createMasker} from '../detect/secrets/mask.ts';
import {DeposeError} from '../evidence/error.ts';
import {baseName} from '../evidence/paths.ts';
import type {Scope} from '../evidence/source.ts';
import {formatTitles, recognise} from '../readers/index.ts';
import {kindCode} from '../timeline/batch.ts';
import {analyse, type Analysis} from './analyse.ts';
import {createBackgrounds} from './background.ts';
import type {Case, CaseRequest, Work} from './case.ts';
import {collectBundle} from './open-bundle.ts';
import {applyScope, isNarrowed} from './scope.ts';
import {listSecrets, type Sighting} from './secrets.ts';
import {summarise} from './summary.ts';
import {createSearch} from './text-search.ts';

const placesListed = 15;

function once<T>(make: () => T) {
  let made: {value: T} | undefined;
  return () => (made ??= {value: make()}).value;
}

/** A secret in a file of spilled output was seen by the result that names the file, or failing that by its session. */
function sightingsOf({timeline, sources, gaps}: Analysis): Sighting[] {
  const {marks, attachedSightings} = timeline.rows;
  const results = new Map(marks['output-file'].map(({row, path}) => [baseName(path), timeline.positionOfRow(row)]));
  const attached = attachedSightings.flatMap(({source, sighting}) => {
    const {path, session} = sources[source]!;
    const position = results.get(baseName(path)) ?? gaps.find(gap => timeline.entry(gap.position).session === session)?.position;
    return position === undefined ? [] : [{...sighting, position}];
  });
  return [...marks.secret.map(({row, sighting}) => ({...sighting, position: timeline.positionOfRow(row)})), ...attached];
}

function caseOf(analysis: Analysis, original: CaseRequest, ruleset: Ruleset, firstScope: Scope): Case {
  const {collection, timeline, attachments, matchesAt, hostFacts, files, sources, linksAt, receiptReports, bytesOf, foundOf, changedSources, close} = analysis;
  const {host, live, settings, bundles, repositories} = collection;
  const {marks, attachedSightings} = timeline.rows;
  const allSecrets = once(() => listSecrets(timeline, sightingsOf(analysis)));
  const secretValues = () => [...new Set([...marks.secret, ...attachedSightings].map(({sighting}) => sighting.value))];
  const masker = once(() => createMasker(secretValues()));
  const mask = (text: string) => (original.revealSecrets ? text : masker().mask(text));
  const {search, filter} = createSearch(timeline, attachments, matchesAt);
  const backgrounds = createBackgrounds(timeline, attachments, matchesAt);

  function narrow(scope: Scope): Case {
    const {shown, sessions, leftOut} = applyScope(timeline, analysis.sessions, scope);
    const isShown = new Uint8Array(timeline.length);
    const {kind} = timeline.rows.table.columns;
    let calls = 0;
    for (const position of shown) {
      isShown[position] = 1;
      if (kind[timeline.order.rowAt[position]!] === kindCode.call) calls++;
    }

    const inScope = <T extends {position: number}>(items: readonly T[]) => items.filter(({position}) => isShown[position]);
    const isInScope = (id: string) => shown.length === timeline.length || isShown[timeline.positionOf(id)!] === 1;
    const findings = inScope(analysis.findings);
    const links = analysis.links.filter(({event, other}) => isInScope(event) && isInScope(other));
    const recovery = once(async () => {
      const {assessRecovery} = await import('./recovery/assess.ts');
      return assessRecovery({timeline, attachments, files, findings, matchesAt, links: analysis.links, shown, repositories, hostFacts});
    });

    return {
      request: {...original, scope},
      host, live, timeline, shown, sources, sessions, settings, bundles, attachments, receiptReports, findings, links, hostFacts,
      counts: {events: shown.length, calls},
      searched: [...collection.searched, ...leftOut],
      notAnalysed: inScope(analysis.notAnalysed),
      gaps: inScope(analysis.gaps),
      ...backgrounds,
      matchesAt, linksAt, mask, search, narrow, bytesOf, foundOf, changedSources, close, recovery,
      ruleset: async () => rulesetYaml(ruleset),
      secrets: once(() => allSecrets().filter(({firstSeen, usedIn}) => [firstSeen, ...usedIn].some(id => isInScope(id)))),
      secretValues,
      summary: position => summarise(timeline.event(position), mask),
      filter: async (query, work) => filter(shown, query, work),
      async firstAid() {
        const {assessFirstAid} = await import('./recovery/first-aid.ts');
        return assessFirstAid({timeline, shown, findings, matchesAt, sources, live, changedSources, isSealed: source => analysis.foundOf(source).bundle !== undefined});
      },
    };
  }

  return narrow(firstScope);
}

/** A repository is evidence even if its reflogs are empty or cannot be read here: that is a gap. */
const hasEvidence = ({collection, sources, gaps}: Analysis) => collection.bundles.length > 0 || sources.some(({bytes}) => bytes > 0)
  || gaps.some(({reason}) => reason === 'reftable_unreadable' || reason === 'reflog_emptied');

function noEvidence({searched}: Collection) {
  const unreadableFirst = searched.toSorted((a, b) => Number(b.status === 'unreadable') - Number(a.status === 'unreadable'));
  const places = unreadableFirst.map(({what, path, status, detail}) => `\n  ${what}: ${path} (${detail ?? status})`);
  const more = places.length > placesListed ? `\n  and ${places.length - placesListed} more` : '';
  return new DeposeError({
    code: 'no-evidence',
    message: `No evidence was found. Looked in:${places.slice(0, placesListed).join('')}${more}`,
    remedy: 'Name a transcript, a folder or a bundle; or search another home with --home DIR, or every user with sudo and --root /. '
      + 'To see an example, add --demo.',
  });
}

async function open(request: CaseRequest, work: Work, collect: () => Promise<Collection>) {
  const ruleset = await loadRuleset(request.ruleFiles.map(path => ({path, text: new TextDecoder().decode(readFileSync(path))})));
  const collection = await collect();
  const analysis = await analyse(collection, request, ruleset, work);
  try {
    if (!hasEvidence(analysis)) throw noEvidence(collection);
    const sealedScope = collection.bundles.length === 1 && !isNarrowed(request.scope) ? collection.bundles[0]!.scope : undefined;
    return caseOf(analysis, request, ruleset, sealedScope ?? request.scope);
  } catch (error) {
    analysis.close();
    throw error;
  }
}

/** Opens sources that are already chosen. */
export const openCollection = async (collection: Collection, request: CaseRequest, work: Work = {}) => open(request, work, async () => collection);

export const openCase = async (request: CaseRequest, work: Work = {}) => open(request, work, async () => {
  work.onProgress?.({step: 'Looking for evidence', done: 0, total: 0});
  return discover(request, {recognise, titles: formatTitles, collectBundle});
});
