import {extractReader} from '../../sources/containers/extract-format.ts';
import type {Agent} from '../agent.ts';
import {inEditors} from '../usual-places.ts';
import {checkpoints} from './checkpoints.ts';
import {readSession, sessionContainer} from './sessions.ts';
import {taskReader} from './task-records.ts';
import {storageNames, taskContainer, type TaskAgent} from './tasks.ts';
import {actionOf} from './tools.ts';

/** What Cline before version 3 and its forks have in common. Any editor of the VS Code family can host them. */
export function withTasks(id: TaskAgent, name: string) {
  const format = `${id}-task`;
  const inAnyEditor = inEditors('*', `globalStorage/${storageNames[id]}`);
  return {
    inAnyEditor,
    tasks: {what: `${name} tasks`, path: 'tasks', isOptional: true} as const,
    agent: {
      id,
      name,
      actionOf,
      readers: [extractReader({format, title: `${name} task`, agent: id, windowsDialect: 'powershell', read: taskReader(id)})],
      containers: [taskContainer(id, format)],
      output: {cutMark: /^\.\.\. ?\(?\d+ lines (?:omitted|truncated)|^\[\.\.\.\d+ (?:lines|characters) omitted\.\.\.\]$/m},
      purges: {
        formats: [format],
        advice: `Do not delete the task in ${name}, edit its messages or restore a checkpoint there before you have sealed: each removes records.`,
      },
    },
  };
}

const {agent, tasks, inAnyEditor} = withTasks('cline', 'Cline');
const format = 'cline-session';

export const cline: Agent = {
  ...agent,
  tried: 'Homes of 2.18.0 and 3.0.76, 3 published tasks',
  provenance: {model: ['shown.modelInfo.modelId', 'message.modelInfo.id']},
  bypassModes: /^yolo$/,
  readers: [
    ...agent.readers,
    extractReader({format, title: 'Cline session', agent: agent.id, windowsDialect: 'powershell', mayHoldNoEvents: true, read: readSession}),
  ],
  containers: [...agent.containers, sessionContainer(format)],
  home: {
    folder: '.cline/data',
    alsoIn: inAnyEditor,
    variable: 'CLINE_DATA_DIR',
    movedBy: {CLINE_DIR: '.cline/'},
    places: [tasks, {what: 'Cline sessions', path: 'sessions', variable: 'CLINE_SESSION_DATA_DIR', format, isOptional: true}],
    traces: ['.cline/data/sessions'],
  },
  logins: [String.raw`\.cline/data/locks/.*`],
  protects: {
    'agent-record': ['~/.cline', '.cline/data/checkpoints/', '.cline/data/logs/', `${storageNames.cline}/checkpoints/`],
    'agent-settings': ['.cline/data/settings/', '.cline/data/globalState.json', '.clineignore'],
    'agent-hook': ['.cline/hooks/', '.clinerules/hooks/'],
  },
  checkpoints,
  purges: {...agent.purges, formats: [...agent.purges.formats, format]},
};
