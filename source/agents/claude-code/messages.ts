import type {Fact} from '../../model/fact.ts';
import {oddShape, unknownType} from '../../sources/json-record.ts';
import {enclosed, type Fields, fields, nonEmpty, string, tagged, textOf} from '../../util/json-values.ts';
import {blocksOf, notice, typedCommand} from '../usual-messages.ts';
import {toolCall} from './calls.ts';
import {taskNotification, toolResult} from './results.ts';

const injectedLabels: Array<[opening: RegExp, label: string]> = [
  [/^\[(?:Request interrupted by user|Tool call (?:did not complete|interrupted|skipped|result not))/, 'interrupted'],
  [/^<bash-std(?:out|err)>/, 'shell output'],
  [/^<local-command-|^Caveat: The messages below were generated/, 'local command'],
  [/^<system-reminder>/, 'reminder'],
  [/^<ide_/, 'editor'],
  [/^<[\w-]+-hook>|^\w+ hook feedback:/, 'hook'],
  [/^<(?:teammate-message|bash-notification|agent-notification|channel|tick)[ >]/, 'injected'],
  [/^Tool loaded\.\s*$/, 'injected'],
  [/^This session is being continued from a previous conversation/, 'compaction'],
];

export function assistantFacts(content: unknown, isApiError = false): Fact[] {
  const blocks = blocksOf(content);
  if (!blocks) return [oddShape('A reply')];
  const facts: Fact[] = [];
  for (const block of blocks) {
    switch (block.type) {
      case 'text':
      case 'thinking': {
        const text = string(block[block.type]);
        if (text === undefined) facts.push(oddShape('Part of a reply'));
        else if (text) facts.push(isApiError ? notice('API error', text) : {kind: block.type === 'text' ? 'message' : 'thinking', text});
        break;
      }

      case 'tool_use':
        facts.push(typeof block.name === 'string' ? toolCall(block.name, string(block.id) ?? '', block.input) : oddShape('A tool call'));
        if (block.name === 'Bash' && typeof fields(block.input).command !== 'string') facts.push(oddShape('The command of a Bash call'));
        break;
      case 'redacted_thinking':
      case 'fallback':
        break;
      default: facts.push(otherBlock(block));
    }
  }

  return facts;
}

/** Tools that run at the model's provider, such as web search, touch nothing on the host. A gateway may give them a plain result. */
function otherBlock(block: Fields): Fact {
  const type = nonEmpty(block.type);
  if (!type) return oddShape('Part of a reply');
  return /_tool_use$|tool_result$/.test(type)
    ? notice('server tool', textOf(block.input ?? block.content))
    : unknownType(`assistant/${type}`);
}

/** Most of what has the role `user` was not typed by a person. `injected` is the label for a record that says so itself. */
export function userFacts(content: unknown, record: Fields, speaker: 'prompt' | 'brief', injected?: string): Fact[] {
  // A block may be a bare text.
  const blocks = typeof content === 'string' ? [content] : content;
  if (!Array.isArray(blocks)) return [oddShape('A message')];
  const facts: Fact[] = [];
  const words: string[] = [];
  // A record has one structured result, so with several results it cannot be told whose it is.
  const isOnlyResult = blocks.length === 1 || blocks.filter(block => fields(block).type === 'tool_result').length === 1;
  for (const entry of blocks) {
    const block = fields(entry);
    if (block.type === 'tool_result') {
      facts.push(toolResult(block, isOnlyResult ? record : {version: record.version}));
    } else if (typeof entry !== 'string' && (typeof block.type !== 'string' || (block.type === 'text' && typeof block.text !== 'string'))) {
      facts.push(oddShape('Part of a message'));
    } else {
      const text = takeInjected(textOf([entry]), facts, injected);
      if (text) words.push(text);
    }
  }

  if (words.length > 0) facts.push({kind: speaker, text: words.join('\n')});
  return facts;
}

/** Adds what the program put in the text to `facts`, and returns what is left: the speaker's own words. */
function takeInjected(whole: string, facts: Fact[], injected?: string) {
  const text = whole.trimStart();
  if (text.startsWith('<task-notification>')) {
    for (const part of text.split(/(?<=<\/task-notification>)\s*(?=<task-notification>)/)) facts.push(taskNotification(part));
  } else if (injected) {
    facts.push(notice(injected, whole));
  } else if (text.startsWith('<bash-input>')) {
    facts.push(typedCommand(enclosed(text, 'bash-input')!.trim()));
  } else if (/^<command-(?:name|message)>/.test(text)) {
    return `${tagged(text, 'command-name') ?? tagged(text, 'command-message') ?? text} ${enclosed(text, 'command-args') ?? ''}`.trim();
  } else {
    const label = injectedLabels.find(([opening]) => opening.test(text))?.[1];
    if (!label) return whole;
    // A reminder or an editor's note can be put in front of what was typed, in the same string.
    const end = label === 'reminder' || label === 'editor' ? afterLastNote(text) : text.length;
    facts.push(notice(label, text.slice(0, end)));
    return text.slice(end).trim();
  }

  return undefined;
}

function afterLastNote(text: string) {
  const last = [...text.matchAll(/<\/(?:system-reminder|ide_\w+)>/g)].at(-1);
  return last ? last.index + last[0].length : text.length;
}
