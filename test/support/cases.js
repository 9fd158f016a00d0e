import {onTestFinished} from 'vitest';
import {openCase} from '../../source/case/open-case.ts';
import {scratch} from './run.js';

/** Opens a case in this process, for the length of one test. */
export async function open({scope, ...request}) {
  const opened = await openCase({
    paths: [], repos: [], demo: false, ruleFiles: [], rejudge: false, recorderKeys: [], revealSecrets: false,
    scope: {sessions: [], ...scope}, ...request,
  });
  onTestFinished(() => opened.close());
  return opened;
}

export const openHome = async (files, request) => open({home: scratch(files), ...request});

export const eventsOf = (opened, kind) =>
  [...opened.shown].map(position => opened.timeline.event(position)).filter(event => !kind || event.kind === kind);
