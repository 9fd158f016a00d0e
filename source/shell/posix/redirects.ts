// Where a command's input comes from, and which files its output goes to.
import {afterCd} from '../../util/paths.ts';
import {changeFile} from '../actions/file-effects.ts';
import {fileIn, upload} from '../actions/requests.ts';
import {noOutput, type ShellFrame, type Stream} from '../frame.ts';
import type {Redirection} from './syntax.ts';
import {expandHereDocument, expandWord} from './words.ts';

export const contentOf = (path: string, {tracer, directory}: ShellFrame): Stream => {
  if (path === '/dev/null') return noOutput;
  const file = afterCd(path, directory);
  return tracer.written.get(file) ?? {file, from: `cat ${path}`};
};

export function redirectInput(redirects: readonly Redirection[], frame: ShellFrame) {
  let {input} = frame;
  for (const redirect of redirects) {
    const {guesses} = frame.tracer;
    if (redirect.type === 'HereDoc') {
      input = {text: expandHereDocument(redirect, frame), exact: guesses === frame.tracer.guesses && redirect.closing !== undefined};
    } else if (redirect.target && redirect.operator === '<<<') {
      input = {text: `${expandWord(redirect.target, frame).join(' ')}\n`, exact: guesses === frame.tracer.guesses};
    } else if (redirect.target && redirect.operator === '<') {
      input = contentOf(expandWord(redirect.target, frame)[0] ?? '', frame);
    }
  }

  return input;
}

/** Records the files that are written, and returns the output that is left for a pipe. */
export function redirectOutput(redirects: readonly Redirection[], output: Stream, frame: ShellFrame): Stream {
  const writes = redirects.filter(redirect => redirect.type === 'Redirect').filter(({operator}) => operator.includes('>'));
  const standard = writes.findLast(({descriptor}) => !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 1));
  for (const redirect of writes) {
    const {operator, target} = redirect;
    for (const path of target ? expandWord(target, frame) : []) {
      // `>&2` and `>&-` name a descriptor.
      if (operator === '>&' && /^[\d-]+$/.test(path)) continue;
      const address = redirect === standard && path.startsWith('/dev/tcp/') ? path.slice('/dev/tcp/'.length) : undefined;
      if (address !== undefined) upload(fileIn(output), address.split('/')[0], address, frame);
      changeFile(operator.endsWith('>>') || operator === '<>' ? 'append' : 'write', path, frame, redirect === standard ? output : {});
    }
  }

  return standard ? noOutput : output;
}
