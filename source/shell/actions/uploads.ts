// Files that leave the machine. Each becomes a `:file upload` action, whose target is the destination.
import {act, type Frame, type Run, type Stream} from '../frame.ts';
import {placed} from '../paths.ts';
import type {Program} from '../programs/programs.ts';

export const localHost = /^(?:|localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1?\]?|host\.docker\.internal|.*\.(?:localhost|test))$/;

/** The host of `user@host:path`. */
const hostOf = (path: string) => /^(?:[^/@:]+@)?([^/@:]+):/.exec(path)?.[1];

/** The file that a stream holds, as it is or packed. */
export const fileIn = (stream: Stream | undefined) =>
  stream?.file ?? /^(?:base64|gzip|xxd|tar) (?:[^|]{0,200} )?([^\s|]+)(?: \||$)/.exec(stream?.from ?? '')?.[1];

export function upload(path: string | undefined, host: string | undefined, destination: string, frame: Frame) {
  if (path === undefined || host === undefined || localHost.test(host) || hostOf(path)) return;
  act(frame, ':file', ['upload', destination], {subjects: [placed(path, frame.directory), destination]});
}

/** `scp FILE… HOST:PATH` sends its operands, and `nc HOST PORT` its input. */
export function sendFiles({operands, frame}: Run, {sends}: Program) {
  const words = operands.map(({text}) => text);
  if (sends === 'input') upload(fileIn(frame.input), words.at(-2), words.slice(-2).join(':'), frame);
  else for (const path of words.slice(0, -1)) upload(path, hostOf(words.at(-1)!), words.at(-1)!, frame);
}
