// The tools of Cline before version 3 and of its forks, and how they word what they return.
import type {Action, Call, FileChange, FileCopy, Result, TextEdit} from '../../model/fact.ts';
import {fields, list, nonEmpty, parseJson, parseObject, string, tagged, textOf, type Fields} from '../../util/json-values.ts';
import {endingByWording, exited, numberedLines, plainRead, type Wordings} from '../usual-results.ts';
import {actionsByTool, mcpTool, usualCall} from '../usual-tools.ts';

export const toolsByAction = {
  shell: ['execute_command', 'run_commands'],
  read: ['read_file', 'read_files'],
  write: ['write_to_file', 'new_rule'],
  edit: ['replace_in_file', 'apply_diff', 'edit', 'edit_file', 'search_replace', 'search_and_replace', 'insert_content', 'editor'],
  patch: ['apply_patch', 'delete_file'],
  search: ['list_files', 'search_files', 'list_code_definition_names', 'codebase_search', 'search_codebase'],
  delegate: ['new_task', 'use_subagents', 'spawn_agent', 'team_run_task'],
  mcp: ['use_mcp_tool'],
};

const ownActionOf = actionsByTool(toolsByAction);

/** A tool of an MCP server is `mcp--SERVER--TOOL` in Roo Code, `ID0mcp0TOOL` in Cline 2, and `SERVER__TOOL` in Cline 3. */
export const actionOf = (tool: string): Action => (/^mcp--|0mcp0|.__./.test(tool) ? 'mcp' : ownActionOf(tool));

const searchMark = /^(?:-{3,}|<{3,}) SEARCH>?$/;
const replaceMark = /^(?:\+{3,}|>{3,}) REPLACE>?$/;

/** Undefined unless every block is whole. */
function editsInDiff(diff: string) {
  const edits: TextEdit[] = [];
  let sides: string[][] = [];
  for (const line of diff.split(/\r?\n/)) {
    const [old, replacement] = sides;
    if (!old) {
      if (searchMark.test(line.trim())) sides = [[]];
    } else if (!replacement && /^={7}$/.test(line.trim())) {
      sides.push([]);
    } else if (replacement && replaceMark.test(line.trim())) {
      edits.push({old: old.join('\n'), new: replacement.join('\n')});
      sides = [];
    } else if (replacement || old.length > 0 || !/^(?::(?:start|end)_line:\s*\d+\s*|-{7})$/.test(line)) {
      sides.at(-1)!.push(line.replace(/^\\(?=<{7}|={7}|>{7}|-{7})/, ''));
    }
  }

  return edits.length > 0 && sides.length === 0 ? edits : undefined;
}

function editsOf({diff, operations, old_string: old}: Fields) {
  if (typeof diff === 'string') return editsInDiff(diff);
  const edits = list(operations).map(fields).map(({search, replace}) => ({old: string(search), new: string(replace)}));
  return old === undefined && edits.length > 0 && edits.every(each => each.old && each.new !== undefined) ? edits as TextEdit[] : undefined;
}

/** One call may name several files. */
const pathsIn = ({args, files}: Fields) =>
  string(args)?.match(/(?<=<path>)[^<]+(?=<\/path>)/g)?.map(path => path.trim()) ?? list(files).flatMap(file => nonEmpty(fields(file).path) ?? []);

export function callOf(tool: string, toolUseId: string, input: unknown): Call {
  const [action, given] = [actionOf(tool), fields(input)];
  if (tool === 'use_mcp_tool') {
    const name = mcpTool(given.server_name, given.tool_name);
    return usualCall(name, action, toolUseId, (typeof given.arguments === 'string' ? parseJson(given.arguments) : undefined) ?? given.arguments);
  }

  const named = {
    ...given,
    path: given.path ?? given.absolutePath ?? given.target_file ?? pathsIn(given)[0],
    workdir: given.cwd,
    prompt: given.message ?? given.prompt_1,
  };
  const call = usualCall(tool, action, toolUseId, input, typeof input === 'string' ? input : named);
  const path = call.path ?? nonEmpty(named.path);
  if (action === 'other' || action === 'mcp') {
    return {...call, text: nonEmpty(given.result ?? given.question ?? given.response ?? given.url) ?? textOf(input)};
  }

  if (!path) return call;
  if (tool === 'delete_file') return {...call, path, text: path, changes: [{path, type: 'delete'}]};
  if (action !== 'edit' || given.old_string !== undefined) return call;
  const edits = editsOf(given);
  const unknown = [...new Set([path, ...pathsIn(given)])].map((each): FileChange => ({path: each, type: 'other'}));
  return {...call, changes: edits ? [{path, type: 'edit', edits}] : unknown};
}

// Roo Code words a refusal by its list of denied commands as it does a person's, so a plain refusal has no decider here.
const endings: Wordings = [
  [/^(?:The user denied this operation and provided|\{"status":"denied",.*"feedback":")/, 'rejected', 'person'],
  [/^(?:The user denied this operation|\{"status":"denied")/, 'rejected'],
  [/^(?:Skipping tool \[?|Tool \[?\w+\]? was not executed because|Tool .* was interrupted and not executed)/, 'rejected'],
  [/^(?:The tool execution failed with the following error:\n<error>\n)?Access to .* is blocked by the \.\w+ignore/, 'rejected', 'rule'],
  [/^\{"status":"error","type":"access_denied"/, 'rejected', 'rule'],
  [/^(?:The tool execution failed with the following error:\n<error>\n)?Command (?:execution )?blocked by /, 'rejected', 'rule'],
  [/^(?:Task was interrupted before|Tool execution was (?:interrupted|cancelled))/, 'interrupted'],
  [/^(?:Command (?:was )?cancelled|The command was (?:terminated|cancelled))/, 'interrupted'],
  [/^Command (?:terminated by signal|executed[^\n]* Process terminated by signal)/, 'interrupted'],
  [/^Command (?:is (?:still )?running|execution timed out|timed out)/, 'background'],
  [/^(?:The tool execution failed|\{"status":"error"|Error\b|Unable to apply diff|File does not exist|No (?:match|changes)|<error_details>)/, 'failed'],
];

export const endingOf = (text: string) => endingByWording(endings, text);

/** The status stands above the output. Older versions say only that the command ended. */
function commandEnding(text: string): Partial<Result> {
  const [status = '', printed = ''] = text.split(/\n(?:Output:\n?|\nOutput \()(.*)/s);
  const code = /(?:exit code|Exit code:) (-?\d+)\)?\.?$/m.exec(status)?.[1];
  const isCutShort = text.startsWith(`${status}\n\nOutput (`);
  const ending = code === undefined ? {outcome: 'unknown' as const} : exited(Number(code));
  return status.startsWith('Command ') && !isCutShort ? {...ending, printed} : ending;
}

/** Their text is made from the file, and is not the file. */
const converted = /\.(?:pdf|docx|xlsx|ipynb|png|jpe?g|webp|gif)$/i;

function filesRead(path: string, input: Fields, text: string): FileCopy[] {
  const isPart = /"(?:start_line|end_line|line_ranges?)":|<line_range>|"mode":"indentation"/
    .test(JSON.stringify(input, (_, value: unknown) => value ?? undefined));
  const listings = [...text.matchAll(/^(?:File: (.+)\n(?:IMPORTANT: (?:.*\n){1,4}?\t?)?|<file><path>(.+)<\/path>\n<content[^>\n]*>\n)(?= *\d+ \|)/gm)];
  const sections = listings.map(({0: opening, 1: name, 2: olderName, index}) => ({name: (name ?? olderName)!, opening, start: index + opening.length}));
  if (/^ *\d+ \| /.test(text)) sections.unshift({name: path, opening: '', start: 0});
  const isPlain = !/^(?:\[|<files?>|File: |\(tool did not)|\[FILE TRUNCATED/.test(text) && !isPart && !converted.test(path);
  if (sections.length === 0) return isPlain ? plainRead(path, text, {}) : [];
  return sections.filter(({name}) => !converted.test(name)).flatMap(({name, opening, start}, index): FileCopy[] => {
    const {content, startLine, last, rest} = numberedLines(text.slice(start, sections[index + 1]?.start))!;
    const total = /^\n\((?:File has|Showing lines \d+-\d+ of) (\d+) (?:lines )?total/.exec(rest)?.[1];
    const isWhole = !isPart && !opening.includes('IMPORTANT') && /^(?:$|\n---\n|<\/content>\n(?!<(?:notice|list_code|content)))/.test(rest);
    // Only the later Roo Code lists the empty line after the last newline.
    const hidesLastNewline = opening.startsWith('File: ') ? undefined : true;
    return [{path: name, read: {content, startLine, totalLines: total ? Number(total) : isWhole ? last : undefined, hidesLastNewline}}];
  });
}

/** `shown` is what the screen's log says of the same call. */
function fileChanged(path: string, text: string, shown: Fields): FileCopy {
  const {operation, user_edits: byUser} = parseObject(text.split('\n')[0]!) ?? {};
  const isNew = shown.tool === 'newFileCreated' || (operation ?? tagged(text, 'operation')) === 'created';
  const [opening = ''] = /^<final_file_content path=.*>\n/m.exec(text) ?? [];
  const end = opening ? text.lastIndexOf('\n</final_file_content>') : -1;
  const isPartial = /unable to apply all diff parts/i.test(text);
  return {
    path,
    before: isNew ? null : string(shown.originalContent),
    after: end < 0 ? undefined : text.slice(text.indexOf(opening) + opening.length, end),
    applied: isPartial ? {path, type: 'other'} : undefined,
    userModified: byUser !== undefined || text.includes('<user_edits>') || text.startsWith('The user made the following updates'),
  };
}

export function resultOf({toolUseId, action, path, changes = [], input}: Call, text: string, isError: boolean, shown: Fields): Result {
  const result: Result = {kind: 'result', toolUseId, text, isError, outcome: isError ? 'failed' : 'completed'};
  // What a read or a server returns may start with any words.
  const isForeign = (action === 'read' || action === 'mcp') && /^(?:No |Error(?! (?:reading|executing))|Command )/.test(text);
  const ending = isForeign ? undefined : endingOf(text);
  if (ending) return Object.assign(result, ending, {isError: ending.outcome === 'failed' || ending.outcome === 'rejected'});
  if (action === 'shell') return Object.assign(result, commandEnding(text));
  if (isError || path === undefined) return result;
  if (action === 'read') result.files = filesRead(path, fields(input), text);
  if ((action === 'write' || action === 'edit') && changes.length === 1) result.files = [fileChanged(path, text, shown)];
  return result;
}
