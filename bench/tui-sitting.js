import {existsSync, readFileSync} from 'node:fs';
import {Terminal} from '../test/support/terminal.js';

const endOfFrame = '\x1B[?2026l';

/** A program in a pseudo-terminal of 200 by 50, with a stopwatch. Times are in milliseconds. */
export class Sitting extends Terminal {
  constructor(file, args, {cwd, environment}) {
    const [command, ...rest] = /\.m?js$/.test(file) ? [process.execPath, file, ...args] : [file, ...args];
    const began = performance.now();
    super(command, rest, {columns: 200, rows: 50, cwd, env: environment, patience: 600_000});
    this.began = began;
  }

  /** The time from these keys to the last byte of the next frame, and that frame. Undefined if the screen did not change. */
  frameAfter(typed, patience = 1000) {
    const start = performance.now();
    return new Promise(resolve => {
      const finish = result => {
        listener.dispose();
        clearTimeout(timer);
        resolve(result);
      };

      let frame = '';
      const timer = setTimeout(finish, patience);
      const listener = this.process.onData(data => (frame += data).includes(endOfFrame) && finish({time: performance.now() - start, frame}));
      this.process.write(typed);
    });
  }

  /** Presses keys untimed. Ctrl-L after them makes sure of a frame to wait for. */
  async prepare(typed) {
    await this.frameAfter(`${typed}\f`, this.patience);
    await new Promise(resolve => this.emulator.write('', resolve));
  }

  async timeUntil(typed, sign) {
    const start = performance.now();
    await this.press(typed, sign);
    return performance.now() - start;
  }

  /** The highest so far, where the system tells it. */
  get mebibytes() {
    const status = `/proc/${this.process.pid}/status`;
    return existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]) / 1024 : undefined;
  }
}
