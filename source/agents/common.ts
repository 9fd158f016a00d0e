// What several agents have in common.
import {unescape} from 'node:querystring';
import type {Action, Context, Reading} from '../model/fact.ts';
import {fields, nonEmpty, string} from '../util/json-values.ts';

/** Gives the action of each of an agent's tools. A tool of an MCP server is named `mcp__SERVER__TOOL`, or `mcp.TOOL`. */
export function actionsByTool(tools: Partial<Record<Action, string[]>>) {
  const byTool = new Map(Object.entries(tools).flatMap(([action, names]) => names.map(name => [name, action as Action])));
  return (tool: string) => byTool.get(tool) ?? (/^mcp(?:__|[.:])/.test(tool) ? 'mcp' : 'other');
}

/** A line of a prompt history. What follows a `!` is run as a command. */
export function entered(text: string, place: Context & {time?: number}): Reading[] {
  const command = text.startsWith('!') && text.slice(1).trim();
  return [command ? {kind: 'shell', tool: '!', command, text: command, ...place} : {kind: 'prompt', text, ...place}];
}

/** Where desktop programs keep their data on Linux, macOS and Windows. */
export const applicationData = ['.config', 'Library/Application Support', 'AppData/Roaming'];

/** A folder below `User/` in each place where editors of the VS Code family keep that. `editors` is a glob for their names. */
export const inEditors = (editors: string, place: string) => [
  ...applicationData.map(folder => `${folder}/${editors}/User/${place}`),
  ...['vscode', 'vscode-insiders', 'cursor', 'windsurf'].map(editor => `.${editor}-server/data/User/${place}`),
  `.vscode-remote/data/User/${place}`,
  `.var/app/*/config/${editors}/User/${place}`,
  `.local/share/code-server/User/${place}`,
];

/** The path in a URI, which VS Code and its forks write as text or as an object. A remote one's is the path on that machine. */
export function pathOfUri(uri: unknown) {
  const [, encoded] = /^(?:file|vscode-remote):\/\/[^/]*(\/.*)/s.exec(string(uri) ?? '') ?? [];
  return (encoded ? unescape(encoded) : nonEmpty(fields(uri).path))?.replace(/^\/(?=[a-z]:)/i, '');
}

export const xcode = 'Library/Developer/Xcode/CodingAssistant';
