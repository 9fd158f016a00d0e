// What the conversations of most agents have in common.
import type {Context, Fact, Notice, Reading, Typed} from '../model/fact.ts';
import {fillIn} from '../sources/reader.ts';
import {fields, string, type Fields} from '../util/json-values.ts';

/** A message's content is a list of blocks, or one text. Undefined if it is neither. */
export function blocksOf(content: unknown): Fields[] | undefined {
  if (typeof content === 'string') return [{type: 'text', text: content}];
  return Array.isArray(content) ? content.map(fields) : undefined;
}

/** Blank text is no event. */
export const said = (kind: 'message' | 'thinking', text: unknown): Fact[] => (string(text)?.trim() ? [{kind, text: text as string}] : []);

export const notice = (label: string, text: string): Notice => ({kind: 'notice', label, text});

export const rewound = () => notice('withdrawn', 'The conversation was rewound here. Whatever ran stays in this timeline.');

export const startedAfresh = () => notice('compaction', 'The conversation was started afresh.');

/** What a person ran from inside the agent, after a `!`. */
export const typedCommand = (command: string): Typed => ({kind: 'shell', tool: '!', command, text: command});

/** A line of a prompt history. */
export function entered(text: string, place: Context & {time?: number}): Reading[] {
  const command = text.startsWith('!') && text.slice(1).trim();
  return [fillIn<Fact>(command ? typedCommand(command) : {kind: 'prompt', text}, place)];
}

/**
 * Gives the facts of one record its time and place. A record without any is bookkeeping.
 * `id` is the record's own, which a fork of the session copies.
 */
export function stamped(facts: Fact[], id: string | undefined, place: Pick<Fact, 'time' | 'session' | 'subagent' | 'cwd'>): Reading[] {
  if (facts.length === 0) return [{kind: 'bookkeeping', time: place.time}];
  for (const [index, fact] of facts.entries()) {
    fillIn(fact, place);
    if (id && fact.kind !== 'gap' && !('identity' in fact)) fact.identity = `${id}/${index}`;
  }

  return facts;
}

const deepestSubagent = 100;

/** The session that a subagent belongs to, through however many others. Damaged records can lead in a circle. */
export function topmost<Session>(session: Session, parentOf: (child: Session) => Session | undefined) {
  let top = session;
  for (let above = parentOf(top), depth = 0; above !== undefined && depth < deepestSubagent; above = parentOf(top), depth++) top = above;
  return top;
}
