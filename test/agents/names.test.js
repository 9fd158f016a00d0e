// Only source/agents/ may know an agent or its tools by name. Comments may cite one.
import {readdirSync, readFileSync} from 'node:fs';
import {transformSync} from 'esbuild';
import {expect, test} from 'vitest';
import {agents, knownAgents} from '../../source/agents/index.ts';
import {projectPath} from '../support/run.js';

// These are words of ordinary code too, so only the agents' folders are sought.
const ordinaryWords = /^(?:Amp|Continue|Cursor|GitHub|Factory|pi|VS)\b/;
const agentWords = knownAgents.map(({name}) => name).filter(name => !ordinaryWords.test(name)).map(name => name.split(' ')[0]);
const agentName = new RegExp(String.raw`(?<![a-z])(?:${agentWords.join('|')}|copilot)(?![a-z])|['"/]\.(?:cursor|factory|continue)\b`, 'gi');

// A tool's name may be an ordinary word as well, such as `exec`, `wait` or a column's title. Those count where a `tool` is tested.
const quotedWord = /(?<=["'`|(:^])\w+(?=["'`|)$])/g;
const isTool = word => agents.some(({actionOf}) => !['other', 'mcp'].includes(actionOf(word)));
const isDistinct = word => /_|[a-z][A-Z]|^(?:Bash|Grep|Glob)$/.test(word) && word !== 'PowerShell';
const testsTool = /\btool [!=]==? ["']|\.has\((?:\w+\.)?tool\b|\btool\.(?:startsWith|endsWith)\(|tools\.values\.indexOf/g;

/** Vocabulary that is fixed by a stored format, or by the world. */
const exceptions = {
  'bundle/seal/events/capture-links.ts': ['claude'], // The sources of a capture in DEPOSE's bundle schema.
  'verify/bundle/pairing.ts': ['claude'],
  'receipts/cross-check.ts': ['Bash'], // The tools that agent-custody records.
  'sources/shell-history/commands.ts': ['claude', 'codex'], // Programs that are run from a shell.
};

function namesIn(file) {
  const {code} = transformSync(readFileSync(projectPath('source', file), 'utf8'), {loader: file.endsWith('x') ? 'tsx' : 'ts'});
  const text = code.replace(/^\s*\/\/.*$|\/\*\*[^]*?\*\//gm, '');
  const tools = (text.match(quotedWord) ?? []).filter(word => isDistinct(word) && isTool(word));
  return [...new Set([...text.match(agentName) ?? [], ...tools, ...text.match(testsTool) ?? []])];
}

const files = readdirSync(projectPath('source'), {recursive: true}).filter(file => /(?<!\.d)\.tsx?$/.test(file));

test('no other folder names an agent or its tools', () => {
  const found = files.filter(file => !file.startsWith('agents/')).map(file => [file, namesIn(file)]).filter(([, names]) => names.length > 0);
  expect(Object.fromEntries(found)).toEqual(exceptions);
});

test('the search finds them where they are', () => {
  expect(namesIn('agents/claude-code/calls.ts')).toEqual(expect.arrayContaining(['Bash', 'MultiEdit', 'tool === "']));
  expect(namesIn('agents/claude-code/approvals.ts')).toContain('Claude');
  expect(namesIn('agents/codex/calls.ts')).toEqual(expect.arrayContaining(['apply_patch', 'write_stdin']));
  expect(namesIn('agents/unread-agents.ts')).toEqual(expect.arrayContaining(['Goose', 'aider']));
});
