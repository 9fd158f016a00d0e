import {Writable} from 'node:stream';
import {render, type Instance} from 'ink';
import {Screen, type Frame} from '../screen.tsx';
import type {Terminal} from './terminal.ts';

/**
 * Ink lays each frame out and hands it over whole (its `debug` mode), and the terminal paints the difference.
 * Left to write by itself, Ink 6 erases the user's scrollback whenever a frame is as tall as the window, as after a resize.
 */
export function openDisplay(terminal: Terminal, onError: (error: unknown) => void) {
  const frames = new Writable({
    decodeStrings: false,
    write(frame: string, _encoding, done) {
      if (frame) terminal.paint(frame);
      done();
    },
  });
  let ink: Instance | undefined;

  return {
    show(frame: Frame) {
      const size = terminal.size();
      const stdout = Object.assign(frames, size) as unknown as NodeJS.WriteStream;
      const screen = <Screen frame={frame} {...size}/>;
      if (ink) return ink.rerender(screen);
      ink = render(screen, {stdout, debug: true, patchConsole: false, exitOnCtrlC: false, isScreenReaderEnabled: false});
      ink.waitUntilExit().catch(onError);
    },
    close: () => ink?.unmount(),
  };
}
