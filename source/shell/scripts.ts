// The text of the files that a command runs.
import type {Frame, Script} from './frame.ts';
import {placed} from './paths.ts';

/** A file's text: as written earlier in the same command, or as the evidence holds it. */
export function readScript(path: string, {tracer}: Frame): Script | undefined {
  const written = tracer.written.get(path);
  if (written?.text !== undefined) return {path, text: written.text, events: []};
  const held = written && written.file === undefined ? undefined : tracer.readFile?.(written?.file ?? path);
  return held && {path, ...held};
}

/** A file that a command names. The evidence holds no file of another host. */
export const scriptNamed = (name: string, frame: Frame) => (frame.remote ? undefined : readScript(placed(name, frame.directory), frame));

export const inScript = (frame: Frame, script: Script): Frame => ({...frame, script, part: {text: script.text}});
