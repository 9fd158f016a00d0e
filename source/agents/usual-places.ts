// Where desktop programs and editors keep their data, and how they name a file.
import {unescape} from 'node:querystring';
import {fields, nonEmpty, string} from '../util/json-values.ts';

/** On Linux, macOS and Windows. */
export const applicationData = ['.config', 'Library/Application Support', 'AppData/Roaming'];

export const xcode = 'Library/Developer/Xcode/CodingAssistant';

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
