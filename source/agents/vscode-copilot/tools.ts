import type {Action, Call, FileChange, FileCopy, Result} from '../../model/fact.ts';
import {parseValue} from '../../sources/json-record.ts';
import {fields, integer, list, nonEmpty, string, textOf, type Fields} from '../../util/json-values.ts';
import {plainRead} from '../usual-results.ts';
import {actionsByTool, usualCall} from '../usual-tools.ts';

/** What the editor calls each tool that the model knows by another name. */
export const namesById = new Map(Object.entries({
  copilot_readFile: 'read_file', copilot_createFile: 'create_file', copilot_replaceString: 'replace_string_in_file',
  copilot_multiReplaceString: 'multi_replace_string_in_file', copilot_insertEdit: 'insert_edit_into_file', copilot_applyPatch: 'apply_patch',
  copilot_editNotebook: 'edit_notebook_file', copilot_findTextInFiles: 'grep_search', copilot_findFiles: 'file_search',
  copilot_listDirectory: 'list_dir', copilot_searchCodebase: 'semantic_search', copilot_runInTerminal: 'run_in_terminal',
}));

// The names with capitals are those of another agent's session that was shown in the editor.
const ownActionOf = actionsByTool({
  shell: ['run_in_terminal', 'send_to_terminal', 'create_and_run_task'],
  script: ['run_task', 'run_notebook_cell'],
  read: ['read_file', 'Read'],
  write: ['create_file', 'Create File'],
  edit: ['replace_string_in_file', 'multi_replace_string_in_file', 'insert_edit_into_file', 'edit_notebook_file', 'Edit File'],
  patch: ['apply_patch'],
  search: ['grep_search', 'file_search', 'list_dir', 'semantic_search'],
  delegate: ['runSubagent'],
});

export const actionOf = (tool: string): Action => (tool.startsWith('mcp_') ? 'mcp' : ownActionOf(tool));

/** The editor adds a number of its own to the model's id, in some records only. */
export const plainId = (id: unknown) => textOf(id).replace(/__vscode-\d+$/, '');

export const argumentsOf = (given: unknown) => parseValue(string(given) ?? '') ?? given;

const usualFields = (given: Fields) => ({...given, path: given.filePath ?? given.path, old_string: given.oldString, new_string: given.newString});

const taskCommand = ({command, args}: Fields) => nonEmpty(command) && [command, ...list(args)].map(each => textOf(each)).join(' ');

export function callOf(tool: string, id: unknown, input: unknown, action = actionOf(tool)): Call {
  const [given, toolUseId] = [fields(input), plainId(id)];
  const usual = {...usualFields(given), command: given.command ?? taskCommand(fields(given.task))};
  const call = usualCall(tool, action, toolUseId, input, ['mcp', 'patch', 'other', 'script'].includes(action) ? input : usual);
  if (action === 'script') return {...call, notAnalysed: 'what it runs is in a file of the project'};
  if (action === 'shell' && call.command === undefined) return {...call, notAnalysed: 'its command is not recorded'};
  const changes = list(given.replacements).flatMap((each): FileChange[] => usualCall(tool, 'edit', '', usualFields(fields(each))).changes ?? []);
  return action === 'edit' && changes.length > 0 ? {...call, changes, path: changes[0]!.path, text: changes[0]!.path} : call;
}

const fenced = /^(?:File: `.*`\. Lines (\d+) to \d+ \((\d+) lines total\): ?\n)?(`{3,})[\w+#-]*\n([^]*)\n\3\s*$/;
const noFile = /^(?:\(The file `|Large tool result|File: `|`{3})|\n\[File content truncated at line/;

/** A read is headed by its range, unless it reaches the file's end. Without the fence, nothing says whether it does. */
export function copiesInText({action, path, input}: Call, {text, outcome}: Result): FileCopy[] {
  if (action !== 'read' || !path || outcome !== 'completed' || path.endsWith('.ipynb')) return [];
  const {startLine: start, offset = start} = fields(input);
  const [, first, total, , shown] = fenced.exec(text) ?? [];
  const [content, startLine] = [shown?.replace(/\n\[File content truncated at line .*\n?$/, ''), Number(first ?? integer(offset) ?? 1) || 1];
  if (content === undefined) return text === '' || noFile.test(text) ? [] : [{path, read: {content: text.replace(/\n$/, ''), startLine}}];
  return total ? [{path, read: {content, startLine, totalLines: Number(total)}}] : plainRead(path, content, {startLine});
}
