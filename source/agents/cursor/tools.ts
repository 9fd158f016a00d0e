// The editor and the CLI name the same tools differently, and the editor has renamed its own several times.
import type {Action, Call} from '../../model/fact.ts';
import {parseValue} from '../../sources/json-record.ts';
import {fields, list, nonEmpty, string, type Fields} from '../../util/json-values.ts';
import {actionsByTool, mcpTool, usualCall} from '../usual-tools.ts';

const deletes = ['Delete', 'delete_file'];

const ownActionOf = actionsByTool({
  shell: ['Shell', 'run_terminal_cmd', 'run_terminal_command_v2'],
  read: ['Read', 'ReadFile', 'read_file', 'read_file_v2'],
  write: ['Write', 'write'],
  edit: ['StrReplace', 'MultiEdit', 'EditNotebook', 'search_replace', 'edit_file', 'edit_file_v2', 'edit_notebook'],
  patch: ['ApplyPatch', 'apply_patch', ...deletes],
  search: [
    'Grep', 'Glob', 'LS', 'rg', 'SemanticSearch', 'grep', 'grep_search', 'ripgrep_raw_search', 'codebase_search', 'semantic_search_full',
    'file_search', 'glob_file_search', 'list_dir', 'list_dir_v2',
  ],
  delegate: ['Task', 'Subagent', 'task_v2'],
  mcp: ['CallMcpTool', 'CallDynamicTool', 'call_mcp_tool'],
});

export const actionOf = (tool: string): Action => (/^(?:mcp[_-]|MCP:)/.test(tool) ? 'mcp' : ownActionOf(tool));

/** One tool stands for all those of MCP servers, or else the editor wraps the arguments of each. */
function mcpCall(tool: string, toolUseId: string, given: Fields) {
  const wrapped = {...given, ...fields(list(given.tools)[0])};
  const [server, name] = [wrapped.server ?? wrapped.serverName ?? wrapped.namespace, wrapped.toolName ?? wrapped.name];
  const inner = wrapped.arguments ?? wrapped.args ?? wrapped.parameters;
  const isWrapped = typeof name === 'string' && (inner !== undefined || ownActionOf(tool) === 'mcp');
  const input = isWrapped ? parseValue(string(inner) ?? '') ?? inner : given;
  return usualCall(isWrapped && server ? mcpTool(server, name) : tool, 'mcp', toolUseId, input);
}

export function callOf(tool: string, toolUseId: string, input: unknown): Call {
  const [action, given] = [actionOf(tool), fields(input)];
  if (action === 'mcp') return mcpCall(tool, toolUseId, given);
  const path = nonEmpty(given.path ?? given.file_path ?? given.target_file ?? given.target_notebook ?? given.targetFile ?? given.relativeWorkspacePath);
  const usual = {...given, path, content: given.contents ?? given.content, workdir: given.working_directory || given.cwd};
  const call = usualCall(tool, action, toolUseId, input, action === 'patch' || action === 'other' ? input : usual);
  if (action === 'shell' && call.command === undefined) return {...call, notAnalysed: 'its command is not recorded'};
  return path && deletes.includes(tool) ? {...call, path, text: path, changes: [{path, type: 'delete'}]} : call;
}
