import {kindCode} from './batch.ts';
import type {Rows} from './rows.ts';

/**
 * Newer Codex records each command again once it has run, and the reader gives that as a call.
 * It is a copy of the call with its id, or of the script that spelt it out. What a script computed is known only this way, and stays.
 */
export function aliasExecutions(rows: Rows, kept: Uint32Array) {
  const execution = rows.tools.values.indexOf('CommandExecution');
  if (execution < 0) return;
  const script = rows.tools.values.indexOf('exec');
  const unsure = new Set(rows.marks['not-analysed'].map(({row}) => row));
  const {count, columns: {kind, tool, call}} = rows.table;
  const byId = new Map<number, number>();
  let source = -1;
  let plainScript: number | undefined;
  for (let row = 0; row < count; row++) {
    if (kind[row] !== kindCode.call) continue;
    if (rows.contextOf(row).source !== source) {
      source = rows.contextOf(row).source;
      plainScript = undefined;
      byId.clear();
    }

    if (tool[row] === execution) {
      const original = byId.get(call[row]!) ?? plainScript;
      if (original !== undefined) kept[row] = kept[original]!;
    } else {
      if (call[row] !== 0) byId.set(call[row]!, row);
      if (tool[row] === script) plainScript = unsure.has(row) ? undefined : row;
    }
  }
}
