// Runs the built investigator on the demo in a pseudo-terminal, and writes what it drew to docs/screen.svg.
import {rmSync, writeFileSync} from 'node:fs';
import {cleanEnvironment, projectPath} from '../test/support/run.js';
import {Terminal} from '../test/support/terminal.js';
import {screenSvg} from './screen-svg.js';

const env = cleanEnvironment();
const terminal = new Terminal(process.execPath, [projectPath('dist', 'cli.js'), '--demo'], {columns: 110, rows: 32, env, cwd: env.HOME});
try {
  await terminal.see('3 Losses (');
  writeFileSync(projectPath('docs', 'screen.svg'), screenSvg(terminal.emulator));
} finally {
  terminal.stop();
  for (const folder of [env.HOME, env.TMPDIR]) rmSync(folder, {recursive: true, force: true});
}
