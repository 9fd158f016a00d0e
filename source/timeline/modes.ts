import type {Rows} from './rows.ts';

/** A subagent's file states no permission mode: it runs under its session's. */
export function inheritModes(rows: Rows, inOrder: Uint32Array) {
  const {context} = rows.table.columns;
  const modes = new Map<string | undefined, string>();
  let lastNumber = -1;
  let inherited = -1;
  for (const row of inOrder) {
    if (context[row] !== lastNumber) {
      const own = rows.contextOf(row);
      const mode = own.subagent !== undefined && own.mode === undefined ? modes.get(own.session) : undefined;
      if (own.subagent === undefined && own.mode !== undefined) modes.set(own.session, own.mode);
      lastNumber = context[row]!;
      inherited = mode === undefined ? lastNumber : rows.contextNumber({...own, mode});
    }

    context[row] = inherited;
  }
}
