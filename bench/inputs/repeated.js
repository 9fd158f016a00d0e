// Real transcripts, repeated. Each round has fresh ids, later times and commands of its own, so nothing is a duplicate and no cache helps.
import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {writeUntil} from './writing.js';

const uuid = /"[\da-f]{8}(-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12})"/g;
const callId = /"((?:toolu|call)_\w{6,})"/g;
const time = /("timestamp": ?")([^"]+)"/g;
const command = /("name": ?"Bash", ?"input": ?\{"command": ?"|"arguments": ?"\{\\"(?:cmd|command)\\":\\")/g;

function refreshed(text, round) {
  let count = 0;
  const start = Date.UTC(2026, 0, 1) + round * 3_600_000;
  return text
    .replace(uuid, `"${round.toString(16).padStart(8, '0')}$1"`)
    .replace(callId, `"$1r${round}"`)
    .replace(time, (_, key) => `${key}${new Date(start + count++ * 1000).toISOString()}"`)
    .replace(command, opening => `${opening}ROUND=${round}_${count++}; `);
}

export function transcriptsIn(folder) {
  const names = readdirSync(folder, {recursive: true}).filter(name => name.endsWith('.jsonl')).sort();
  return names.map(name => `${readFileSync(join(folder, name), 'utf8').trimEnd()}\n`);
}

export const writeRepeated = (path, bytes, transcripts, firstRound = 0) =>
  writeUntil(path, bytes, round => refreshed(transcripts[(firstRound + round) % transcripts.length], firstRound + round));
