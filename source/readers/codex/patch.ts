import type {FileChange, FileCopy} from '../../evidence/fact.ts';
import {fields, nonEmpty, string} from '../values.ts';

const marker = /^\*\*\* (?:(Add|Update|Delete) File: (.+)|End Patch\s*)$/gm;

/** The files that a patch in Codex's own format asks to change. Relative paths are put under `folder`. */
export function patchChanges(patch: string, folder?: string): FileChange[] {
  const locate = (path: string) => (folder && !/^[/~]/.test(path) ? `${folder}/${path}` : path).trim();
  const markers = [...patch.matchAll(marker)];
  return markers.flatMap(({0: line, 1: action, 2: name, index}, position): FileChange[] => {
    if (!name) return [];
    const path = locate(name);
    const body = patch.slice(index + line.length, markers[position + 1]?.index).replace(/^\r?\n/, '');
    if (action === 'Delete') return [{path, type: 'delete'}];
    if (action === 'Add') {
      const lines = body.split(/\r?\n/).filter(added => added.startsWith('+'));
      return [{path, type: 'write', content: lines.map(added => `${added.slice(1)}\n`).join('')}];
    }

    const [move = '', movedTo] = /^\*\*\* Move to: (.+)\r?\n?/.exec(body) ?? [];
    return [{path, type: 'patch', hunks: body.slice(move.length), movedTo: movedTo && locate(movedTo)}];
  });
}

const patchCommand = /^\s*(?:cd +(?:'([^']+)'|"([^"]+)"|([^\s&]+)) *&&\s*)?apply_?patch *<</;

/** Codex applies `apply_patch <<EOF` itself, when it stands alone or after one `cd`. */
export function patchInCommand(command: string) {
  const match = patchCommand.exec(command);
  return match ? patchChanges(command, match[1] ?? match[2] ?? match[3]) : [];
}

/** The `changes` that Codex records once a patch is applied, by absolute path. */
export function appliedFiles(changes: unknown): FileCopy[] {
  return Object.entries(fields(changes)).map(([path, entry]): FileCopy => {
    const {type, content, unified_diff: hunks, move_path: movedTo} = fields(entry);
    if (type === 'add') return {path, after: string(content)};
    if (type === 'delete') return {path, before: string(content), applied: {path, type: 'delete'}};
    return {path, applied: typeof hunks === 'string' ? {path, type: 'patch', hunks, movedTo: nonEmpty(movedTo)} : {path, type: 'other'}};
  });
}
