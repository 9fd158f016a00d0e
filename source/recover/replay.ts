import type {EventId} from '../evidence/event.ts';
import type {FileCopy, TextEdit} from '../evidence/fact.ts';
import type {FileState} from '../evidence/loss.ts';
import {applyEdits} from './edits.ts';
import {combine, complete, completeText, knownLines, type Content} from './fragments.ts';
import {append, applyPatch} from './patches.ts';

/** One thing that a record says about a file. A `doubt` is a reason why the text may not be exact. */
export type Step =
  /** All of the file. `bytes` is set when they are not text. */
  | {type: 'copy'; text: string; from: string; doubt?: string; bytes?: Uint8Array}
  /** A view of the file that changed nothing. */
  | {type: 'seen'; content: Content; from: string; doubt?: string}
  | {type: 'edit'; edits: TextEdit[]; lineCounts?: FileCopy['lineCounts']}
  | {type: 'patch'; hunks: string}
  | {type: 'append'; text: string}
  /** It became a copy of another file. */
  | {type: 'from'; path: string}
  | {type: 'unknown'; doubt: string}
  /** A command acted on a folder above it. */
  | {type: 'swept'}
  | {type: 'removed'};

export type Witness = {event?: EventId; time?: number};

export type Known = Content & {
  from: string;
  /** How many changes were replayed since `from`. */
  changes: number;
  events: EventId[];
  time?: number;
  bytes?: Uint8Array;
  doubt?: string;
  /** What may have happened to it since. The text is still exactly what the file once held. */
  since?: string;
};

export const nothing: Known = {fragments: [], from: 'no copy in the evidence', changes: 0, events: []};

export const maybeChangedBy = (event: EventId | undefined) => `the later command in event ${event} may have changed it`;

const removal = 'removed or moved it afterwards';

/** Whether the file was already gone at the moment that its last state was asked for. */
export const wasGone = ({caveat}: FileState) => caveat?.endsWith(removal) ?? false;

const cite = (events: EventId[], {event}: Witness) => (!event || events.at(-1) === event ? events : [...events, event]);

const fresh = (content: Content, from: string, witness: Witness, doubt?: string): Known =>
  ({...content, from, changes: 0, events: cite([], witness), time: witness.time, doubt});

function see(known: Known, {content, from, doubt}: Extract<Step, {type: 'seen'}>, witness: Witness): Known {
  const text = completeText(known);
  const seenText = completeText(content);
  if (seenText !== undefined) {
    const isConfirmed = text?.trim() === seenText.trim() && !known.doubt;
    return isConfirmed
      ? {...known, events: cite(known.events, witness), time: witness.time, since: undefined}
      : fresh(content, from, witness, doubt);
  }

  const isReliable = known.fragments.length > 0 && !known.doubt && !known.since;
  const both = combine(known, content);
  if (both && text !== undefined) return known;
  if (both && isReliable) return {...known, ...both, events: cite(known.events, witness), time: witness.time, doubt};
  // An older copy of the whole file is worth more than a few newer lines.
  return text !== undefined && knownLines(known.fragments) > knownLines(content.fragments)
    ? {...known, doubt: `the lines read in event ${witness.event} differ from this earlier version`}
    : fresh(content, from, witness, doubt);
}

function change(known: Known, after: Content | undefined, witness: Witness): Known {
  if (!after || known.bytes) return {...known, doubt: `the change in event ${witness.event} does not fit this earlier version`};
  const {fragments, totalLines} = after;
  const base = known.fragments.length > 0 ? known : {...nothing, from: 'changed lines only'};
  return {
    fragments, totalLines, from: base.from, changes: base.changes + 1, events: cite(base.events, witness), time: witness.time,
    doubt: base.doubt ?? (base.since && `${base.since}, and the changes after that were replayed all the same`),
  };
}

/** What is known after a step. */
export function replay(known: Known, step: Exclude<Step, {type: 'from'}>, witness: Witness): Known {
  switch (step.type) {
    case 'copy': return {...fresh(complete(step.text), step.from, witness, step.doubt), bytes: step.bytes};
    case 'seen': return see(known, step, witness);
    case 'edit': return change(known, applyEdits(known, step.edits, step.lineCounts), witness);
    case 'patch': return change(known, applyPatch(known, step.hunks), witness);
    case 'append': return change(known, append(known, step.text), witness);
    case 'unknown': return {...known, doubt: step.doubt};
    case 'swept': return {...known, since: maybeChangedBy(witness.event)};
    case 'removed': return {...known, since: `event ${witness.event} ${removal}`};
  }
}
