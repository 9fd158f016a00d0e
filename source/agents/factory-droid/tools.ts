import {actionsByTool} from '../usual-tools.ts';

const ownActionOf = actionsByTool({
  shell: ['Execute'],
  read: ['Read'],
  write: ['Create'],
  edit: ['Edit', 'MultiEdit'],
  patch: ['ApplyPatch'],
  search: ['Grep', 'Glob', 'LS'],
  delegate: ['Task'],
});

/** A tool of an MCP server is `SERVER___TOOL`. */
export const actionOf = (tool: string) => (tool.includes('___') ? 'mcp' : ownActionOf(tool));

export const goesOn = (output: string) => output.startsWith('Background process started');
