import type {Recovery} from '../../case/case.ts';
import {derive, maskedFor, type MaskedCase} from '../../case/masked-case.ts';
import type {Event, EventId} from '../../model/event.ts';
import {needsLook, type Note, type Secret} from '../../model/finding.ts';
import type {GroupedFinding, Incident} from '../../model/incident.ts';
import {withOtherVersions, type Grade, type Loss, type LostFile} from '../../model/loss.ts';
import {contextOf, createWitnessCheck, linkedAt, timeSpanOf, type EventContext} from '../../report/context.ts';
import {byEvent} from '../../report/groups.ts';
import {filesTakenBy, lossesOfIncident} from '../../report/incidents.ts';
import {oncePerKey} from '../../util/once.ts';
import {keyOfLoss, type CopyInBrief, type Evidence} from '../data.ts';
import {memoiseLast, memoiseRecent} from '../memoise.ts';
import {createClock, type Clock, type Zone} from '../text/clock.ts';
import {createStory, type Story} from './story.ts';

/** A case with the look-ups that describing one of its events needs. */
export type Lookup = {
  opened: MaskedCase;
  clock: Clock;
  story: Story;
  /** The width of the host column, which is 0 unless there are several hosts. */
  hostWidth: number;
  /** Absent while it is still being worked out. */
  recovery?: Recovery;
  eventAt(position: number): Event;
  contextAt(position: number): EventContext;
  findingAt(position: number): GroupedFinding | undefined;
  lossesOf(event: EventId): readonly Loss[];
  lossesIn(incident: Incident): readonly Loss[];
  /** By path. Undefined until every file that it took has been looked at. */
  gradesIn(incident: Incident): ReadonlyMap<string, Grade> | undefined;
  copyOf(file: LostFile): CopyInBrief | undefined;
  secretsUsedIn(event: EventId): readonly Secret[];
  witnessAt(position: number): 'witnessed' | 'transcript only' | undefined;
  notesOn(event: EventId): readonly Note[];
};

// A new note makes a new lookup, and should not cost a pass over every finding.
const findingsByPosition = memoiseLast(({findings}: MaskedCase) => new Map(findings.map(finding => [finding.position, finding])));
const storyOf = memoiseLast(createStory);
const witnessCheck = memoiseLast(createWitnessCheck);
const lossesByEvent = memoiseLast((recovery: Recovery | undefined) => byEvent(recovery?.losses ?? []));
const filesByEvent = memoiseLast((recovery: Recovery | undefined) => byEvent(withOtherVersions(recovery?.files ?? [])));

// Most rows of a frame were in the last one, and each summary is a record read and parsed.
const withRecentSummaries = memoiseLast((opened: MaskedCase) =>
  derive(opened, clear => ({...clear, summary: memoiseRecent(500, clear.summary)})));

const largeRecord = 100_000;

// A pane asks for a call and its result several times, and a result can take longer to parse than a frame to draw.
const withRecentEvents = memoiseLast(({timeline}: MaskedCase) => {
  const large = memoiseRecent(3, (position: number) => timeline.event(position));
  return (position: number) => ((timeline.entry(position).origin?.length ?? 0) > largeRecord ? large(position) : timeline.event(position));
});

export function createLookup({opened, whole, recovery, copies, secrets = []}: Evidence, notes: readonly Note[], zone: Zone): Lookup {
  const {hosts} = whole;
  const findings = findingsByPosition(whole);
  const losses = lossesByEvent(recovery);
  const notesByEvent = byEvent(maskedFor(opened, notes));
  const copyOf = ({event, path}: LostFile) => copies?.get(keyOfLoss(event, path));
  return {
    opened: withRecentSummaries(opened),
    recovery,
    story: storyOf(whole),
    clock: createClock(zone, timeSpanOf(opened)),
    hostWidth: hosts.length > 1 ? Math.min(16, Math.max(...hosts.map(name => name?.length ?? 0))) : 0,
    eventAt: withRecentEvents(whole),
    // The footer asks again for every frame.
    contextAt: memoiseLast((position: number) => contextOf(opened, position)),
    findingAt: position => findings.get(position),
    lossesIn: oncePerKey((incident: Incident) => lossesOfIncident(incident, losses)),
    gradesIn: oncePerKey(({findings: steps}: Incident) => {
      const files = filesTakenBy(steps.filter(needsLook).map(({event}) => event), filesByEvent(recovery));
      return files.every(file => copyOf(file)) ? new Map(files.map(file => [file.path, copyOf(file)!.grade])) : undefined;
    }),
    copyOf,
    lossesOf: event => losses.get(event) ?? [],
    secretsUsedIn: event => secrets.filter(({usedIn}) => usedIn.includes(event)),
    witnessAt: witnessCheck(whole),
    notesOn: event => notesByEvent.get(event) ?? [],
  };
}

export type Relation = 'parent' | 'result' | 'witness' | 'subagent' | 'planted' | 'previous' | 'next';

/** The position that a jump from an event leads to. */
export function related({opened, contextAt}: Lookup, position: number, relation: Relation): number | undefined {
  const {timeline} = opened;
  const {kind, partner} = timeline.entry(position);
  switch (relation) {
    case 'result': return kind === 'call' ? partner : undefined;
    case 'subagent': return opened.subagentOf(position);
    case 'planted': return contextAt(position).planted;
    case 'parent': {
      if (kind !== 'call' && partner !== undefined) return partner;
      const {delegation, prompt} = contextAt(position);
      return [delegation?.call, prompt].find(each => each !== undefined && each !== position);
    }

    case 'witness': return [...linkedAt(opened, position, 'witness'), ...linkedAt(opened, position, 'refusal')][0]?.position;
    default: {
      const [neighbour] = timeline.walk(position, relation === 'next' ? 1 : -1);
      return neighbour;
    }
  }
}
