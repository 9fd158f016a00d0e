import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import {cleanEnvironment, projectPath, scratch} from './run.js';

export const keys = {enter: '\r', escape: '\x1B', tab: '\t', up: '\x1B[A', down: '\x1B[B', right: '\x1B[C', left: '\x1B[D', ctrlC: '\x03', ctrlU: '\x15', ctrlZ: '\x1A'};

/** A program in a real pseudo-terminal, whose output a real terminal emulator draws. Nothing here sleeps: it waits for text. */
export class Terminal {
  /** Everything that the program wrote. */
  output = '';
  #listeners = new Set();
  #ending;

  constructor(file, args, {columns = 80, rows = 24, env, cwd, patience = 60_000}) {
    this.patience = patience;
    this.emulator = new xterm.Terminal({cols: columns, rows, allowProposedApi: true});
    this.process = pty.spawn(file, args, {name: env.TERM ?? 'xterm-256color', cols: columns, rows, cwd, env});
    const notify = () => {
      for (const listener of this.#listeners) listener();
    };

    this.process.onData(data => {
      this.output += data;
      this.emulator.write(data, notify);
    });
    this.process.onExit(ending => this.emulator.write('', () => {
      this.#ending = ending;
      notify();
    }));
  }

  get lines() {
    const {active} = this.emulator.buffer;
    return Array.from({length: this.emulator.rows}, (_, row) => active.getLine(active.baseY + row).translateToString(true, 0, this.emulator.cols));
  }

  get text() {
    return this.lines.join('\n');
  }

  /** Whether it is as a shell expects it. */
  get isRestored() {
    const {buffer, modes} = this.emulator;
    const cursorShows = this.output.lastIndexOf('\x1B[?25h') >= this.output.lastIndexOf('\x1B[?25l');
    return buffer.active.type === 'normal' && cursorShows && modes.wraparoundMode && !modes.bracketedPasteMode;
  }

  until(holds, what) {
    return new Promise((resolve, reject) => {
      const settle = finish => {
        clearTimeout(timer);
        this.#listeners.delete(check);
        finish();
      };

      const fail = why => settle(() => reject(new Error(`${why} while waiting for ${what}. The screen:\n${this.text}`)));
      const timer = setTimeout(() => fail('Gave up'), this.patience);
      const check = () => {
        const midFrame = this.emulator.modes.synchronizedOutputMode && !this.#ending;
        if (!midFrame && holds()) settle(() => resolve(this.text));
        else if (this.#ending) fail(`It ended with ${JSON.stringify(this.#ending)}`);
      };

      this.#listeners.add(check);
      check();
    });
  }

  /** Resolves to the screen's text once it shows all of these strings and patterns. */
  see(...wanted) {
    return this.until(() => wanted.every(each => (typeof each === 'string' ? this.text.includes(each) : each.test(this.text))), wanted.join(' and '));
  }

  press(typed, ...wanted) {
    this.process.write(typed);
    return this.see(...wanted);
  }

  resize(columns, rows) {
    this.emulator.resize(columns, rows);
    this.process.resize(columns, rows);
  }

  /** Resolves to the exit code. */
  async ended() {
    await this.until(() => this.#ending, 'the end');
    return this.#ending.signal ? 128 + this.#ending.signal : this.#ending.exitCode;
  }

  stop() {
    if (!this.#ending) this.process.kill('SIGKILL');
  }
}

/** Starts the built investigator in a clean environment. */
export const investigate = (args, {home, env, cwd = scratch(), ...size} = {}) =>
  new Terminal(process.execPath, [projectPath('dist', 'cli.js'), ...args], {...size, cwd, env: cleanEnvironment(home, env)});
