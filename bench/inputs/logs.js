// A transcript or a folder of them, as the benchmark's input.
import {closeSync, openSync, readdirSync, readSync, statSync} from 'node:fs';
import {join} from 'node:path';

export function logsIn(input) {
  if (statSync(input).isFile()) return [input];
  return readdirSync(input, {recursive: true}).filter(name => name.endsWith('.jsonl')).sort().map(name => join(input, name));
}

const editedFile = /(?:"name": ?"(?:Edit|Write)", ?"input": ?\{[^{]*?"file_path": ?"|\*\*\* Update File: )((?:[^"\\]|\\\\)*?([\w.-]+))(?:"|\\n)/;

function headOf(path) {
  const [file, bytes] = [openSync(path), Buffer.alloc(4_000_000)];
  const length = readSync(file, bytes);
  closeSync(file);
  return bytes.toString('utf8', 0, length);
}

/** The first file that an agent edited, from the middle log onwards: the name of any, and the path of one that it gave in full. */
export function editedFileIn(logs) {
  let name;
  for (const log of [...logs.slice(logs.length >> 1), ...logs]) {
    const [, path, own] = editedFile.exec(headOf(log)) ?? [];
    name ??= own;
    if (/^(?:\/|[A-Z]:)/.test(path ?? '')) return {name, path: JSON.parse(`"${path}"`)};
  }

  return name && {name, path: name};
}
