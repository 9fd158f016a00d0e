import {kindCode, outcomeCode} from './batch.ts';
import type {Rows} from './rows.ts';

/**
 * Codex may record a command or a patch again once it has run, and the reader gives that as a call.
 * It is a copy of the call with its id, or of the script that spelt it out. Any other is known only this way, and stays.
 */
export function aliasExecutions(rows: Rows, kept: Uint32Array) {
  const executions = new Set(['CommandExecution', 'FileChange'].map(name => rows.tools.values.indexOf(name)).filter(number => number >= 0));
  if (executions.size === 0) return;
  const script = rows.tools.values.indexOf('exec');
  const unsure = new Set(rows.marks['not-analysed'].map(({row}) => row));
  const {count, columns: {kind, tool, call, digest, outcome}} = rows.table;
  const byId = new Map<number, number>();
  const scriptsByText = new Map<number, number>();
  let source = -1;
  let runningScript: number | undefined;
  for (let row = 0; row < count; row++) {
    const endsScript = kind[row] === kindCode.result && runningScript !== undefined && call[row] === call[runningScript];
    if (endsScript && outcome[row] !== outcomeCode.background) runningScript = undefined;
    if (kind[row] !== kindCode.call) continue;
    if (rows.contextOf(row).source !== source) {
      source = rows.contextOf(row).source;
      runningScript = undefined;
      byId.clear();
      scriptsByText.clear();
    }

    if (executions.has(tool[row]!)) {
      const original = byId.get(call[row]!) ?? scriptsByText.get(digest[row]!) ?? runningScript;
      if (original !== undefined) kept[row] = kept[original]!;
      continue;
    }

    if (call[row] !== 0) byId.set(call[row]!, row);
    if (tool[row] !== script) continue;
    runningScript = unsure.has(row) ? undefined : row;
    if (runningScript === undefined) scriptsByText.clear();
    else scriptsByText.set(digest[row]!, row);
  }
}
