// Roo Code is a fork of the older Cline, with the same two logs.
import {isAbsolute, join} from 'node:path';
import {locate} from '../../sources/confinement.ts';
import type {Search} from '../../sources/discovery/search.ts';
import {parseJson, string} from '../../util/json-values.ts';
import {homeOf} from '../../util/paths.ts';
import type {Agent} from '../agent.ts';
import {withTasks} from '../cline/index.ts';
import {checkpoints} from './checkpoints.ts';

const {agent, tasks, inAnyEditor} = withTasks('roo-code', 'Roo Code');

/** Only this one setting is taken from an editor's. In a copy of a home, it still names the original. */
function* movedTasks(search: Search, home: string) {
  for (const settings of inAnyEditor.flatMap(place => search.matching(home, place))) {
    const text = search.text('Editor\'s settings', join(settings, '../../settings.json')) ?? '';
    const moved = string(parseJson(/^[^/\n]*"roo-cline\.customStoragePath"\s*:\s*("(?:[^"\\\n]|\\.)*")/m.exec(text)?.[1] ?? '')) ?? '';
    const original = homeOf({cwd: moved});
    const path = locate(search.confinement, moved) ?? (original && join(home, moved.slice(original.length)));
    if (path && isAbsolute(moved)) yield {...tasks, path: join(path, tasks.path)};
  }
}

export const rooCode: Agent = {
  ...agent,
  tried: 'One home of 3.52.1',
  home: {folder: '.vscode-mock/global-storage', alsoIn: inAnyEditor, places: [tasks], otherPlaces: movedTasks},
  protects: {'agent-settings': ['.rooignore', '.roomodes', '.roo/mcp.json']},
  checkpoints,
};
