// The stages, in order. Each returns a value and changes nothing that an earlier one returned.
//
//   discover → scan → follow → scan → join → judge → cross-check → settle → find by effect → assess → group → narrow → account for files
//
// The last two depend on the scope, and are in narrow.ts.
import {setImmediate as yieldToEvents} from 'node:timers/promises';
import {assess} from '../assess/assess.ts';
import {readConversations} from '../assess/conversation.ts';
import {workspacesOf} from '../assess/unsaved-work.ts';
import {collectBundle} from '../bundle/open/open-bundle.ts';
import {findByEffect} from '../detect/effects/find-by-effect.ts';
import {listFindings} from '../detect/findings.ts';
import {judgeOf} from '../detect/judge.ts';
import {readRules, type Ruleset} from '../detect/rules/ruleset.ts';
import {judge} from '../detect/second-pass.ts';
import {openHostFiles} from '../host/host-files.ts';
import {group} from '../incidents/group.ts';
import {findProjects} from '../incidents/projects.ts';
import {needsLook} from '../model/finding.ts';
import type {Work} from '../runtime/work.ts';
import {gatherSecrets} from '../secrets/held.ts';
import type {Collection} from '../sources/collection.ts';
import {unreadStore} from '../sources/containers/add-store.ts';
import {discover, follow, type Discovered} from '../sources/discovery/discover.ts';
import {otherAgentLogs} from '../sources/discovery/search.ts';
import {join, withSeverities} from '../timeline/join/join.ts';
import {findMissing} from '../timeline/missing.ts';
import {leadsOf, Scanner, spellOf} from '../timeline/scan/scanner.ts';
import {readWindowsCommands} from '../timeline/scan/second-reading.ts';
import {isNarrowed} from '../timeline/scope.ts';
import {listSessions} from '../timeline/sessions.ts';
import {DeposeError} from '../util/error.ts';
import type {Case, CaseRequest} from './case.ts';
import {crossCheck} from './cross-check.ts';
import {newestParts} from './first-look.ts';
import {caseOf} from './narrow.ts';
import {settle} from './settle.ts';
import {oversizedSideFiles, sourceFiles} from './source-files.ts';

/** Everything about the evidence that does not depend on the scope. */
export type Analysis = Awaited<ReturnType<typeof analyse>>;

/** `--host` names the host of whatever names none itself. */
const onHost = (collection: Collection, host: string | undefined): Collection =>
  ({...collection, found: collection.found.map(each => (each.label.host === undefined && host ? {...each, label: {...each.label, host}} : each))});

async function analyse(discovered: Discovered, request: CaseRequest, ruleset: Ruleset, work: Work) {
  const rules = judgeOf(ruleset);
  const scanner = new Scanner(ruleset, work);
  const given = onHost(discovered.collection, request.host);
  const {scan: firstScan, projects} = request.onlyFiles
    ? await (await import('./file-question.ts')).scanForFiles(scanner, given, request.onlyFiles)
    : {scan: await scanner.scan(given), projects: undefined};
  const followed = await follow(firstScan.collection, discovered.followUps, leadsOf(firstScan), spellOf(firstScan));
  const scan = await scanner.scan(followed);
  const {collection} = scan;
  const hostFiles = openHostFiles(collection);

  await announce('Putting events in order', work);
  const joined = await readWindowsCommands(join(scan), rules, work);
  await yieldToEvents();
  const sessions = listSessions(joined);
  const files = sourceFiles(joined.sources, collection.found, scan.store);
  const {attachments} = files;
  const missing = [...findMissing(joined, sessions, attachments), ...oversizedSideFiles(attachments)];

  await yieldToEvents();
  const judged = await judge(joined, attachments, rules, work);
  await announce('Checking the sources against each other', work);
  const checked = await crossCheck({...judged, ...files, rules, recorderKeys: request.recorderKeys}, collection);
  const settled = settle({collection, sessions, missing, judged, checked}, request);

  const effects = await findByEffect({...settled, attachments, collection, hostFiles, rules, links: checked.links}, work);
  const {timeline, matchesAt} = effects;
  const listed = await listFindings(timeline, matchesAt, checked.links, work);
  const talk = readConversations(timeline);
  const findings = await assess(listed.findings, {talk, workspaceOf: workspacesOf(effects, attachments, collection), sealed: settled.sealedAssessments}, work);
  const lowered = findings.filter(({position, severity}) => severity !== timeline.outline(position).severity);
  const graded = lowered.length === 0 ? timeline : withSeverities(timeline, lowered.map(({position, severity}) => [position, severity]));
  const groups = group(findings, timeline, findProjects({timeline, sessions, linksAt: listed.linksAt}));
  const secrets = await gatherSecrets({timeline, attachments}, collection);
  return {collection, projects, hostFiles, sessions, sources: timeline.sources, ...files, ...settled, ...effects, ...listed, timeline: graded, talk, findings, groups, ...secrets};
}

async function announce(step: string, {onProgress}: Work) {
  onProgress?.({step, done: 0, total: 0});
  await yieldToEvents();
}

const placesListed = 15;

/** A repository whose reflogs are empty or cannot be read here is still evidence, and so are another agent's logs: each is a gap. */
const hasEvidence = ({collection, sources, gaps}: Analysis) => collection.bundles.length > 0 || sources.some(({bytes}) => bytes > 0)
  || gaps.some(({reason}) => reason === 'reftable_unreadable' || reason === 'reflog_emptied')
  || collection.searched.some(({what}) => what === otherAgentLogs || what === unreadStore);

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

async function open(discovered: Discovered, request: CaseRequest, ruleset: Ruleset, work: Work) {
  const analysis = await analyse(discovered, request, ruleset, work);
  try {
    if (!hasEvidence(analysis)) throw noEvidence(analysis.collection);
    const {bundles} = discovered.collection;
    const sealedScope = bundles.length === 1 && !isNarrowed(request.scope) ? bundles[0]!.scope : undefined;
    return caseOf(analysis, request, ruleset, sealedScope ?? request.scope);
  } catch (error) {
    analysis.close();
    throw error;
  }
}

/** Opens sources that are already chosen. */
export const openCollection = async (collection: Collection, request: CaseRequest, work: Work = {}) =>
  open({collection, followUps: []}, request, await readRules(request.ruleFiles), work);

/** Takes a case of the newest transcripts alone, which it must close. */
export type FirstLook = (opened: Case) => Promise<void>;

/** Looks further back until a step needs a look. Its gaps are left out, since what is missing may only be unread. */
async function lookFirst(collection: Collection, request: CaseRequest, work: Work, show: FirstLook) {
  // These name something that a part may not hold.
  if (collection.bundles.length > 0 || request.scope.sessions.length > 0 || request.incidents?.length) return;
  for (const part of newestParts(collection)) {
    const opened = await openCollection(part, request, work).catch((error: unknown) => {
      if (!(error instanceof DeposeError && error.code === 'no-evidence')) throw error;
    });
    if (!opened) continue;
    const gaps = new Set(opened.timeline.ofKind('gap'));
    await show({...opened, gaps: [], shown: opened.shown.filter(position => !gaps.has(position))});
    if (opened.findings.some(finding => needsLook(finding))) return;
  }
}

/** A case of only the logs that bear on some files, if that answers what there is to ask of them. */
async function openForFiles(patterns: readonly string[], discovered: Discovered, request: CaseRequest, ruleset: Ruleset, work: Work) {
  const analysis = await analyse(discovered, request, ruleset, work);
  const opened = caseOf(analysis, request, ruleset, request.scope);
  const {isAnswered} = await import('./file-question.ts');
  const read = new Set(opened.sources.map(({path}) => path));
  const isWhole = discovered.collection.found.every(({label}) => read.has(label.path));
  if (hasEvidence(analysis) && (isWhole || isAnswered(patterns, analysis, await opened.recovery()))) return opened;
  opened.close();
  return undefined;
}

export async function openCase({onlyFiles, ...request}: CaseRequest, work: Work = {}, firstLook?: FirstLook): Promise<Case> {
  const ruleset = await readRules(request.ruleFiles);
  await announce('Looking for evidence', work);
  const discovered = await discover(request, collectBundle);
  const isScoped = isNarrowed(request.scope) || Boolean(request.incidents?.length);
  if (onlyFiles?.length && !isScoped && (await import('./file-question.ts')).mayReadLess(onlyFiles, request, discovered.collection)) {
    return await openForFiles(onlyFiles, discovered, {...request, onlyFiles}, ruleset, work) ?? openCase(request, work);
  }

  if (firstLook) await lookFirst(discovered.collection, request, work, firstLook);
  return open(discovered, request, ruleset, work);
}
