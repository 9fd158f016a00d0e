import {constants} from 'node:os';
import type {Options} from './desk.ts';
import {openDisplay} from './terminal/display.ts';
import {listenToKeys} from './terminal/keyboard.ts';
import {openTerminal} from './terminal/terminal.ts';
import {load} from './work/evidence.ts';
import {unsavedNotes} from './work/notes.ts';
import {keepDraft} from './work/prompt.ts';
import {createWorkbench} from './workbench.ts';

const endingSignals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

type Ending = {code: number} | {error: unknown};

/** Runs the investigator until it is left, and restores the terminal however that happens. */
export async function investigate(options: Options) {
  const display = await openDisplay();
  let finish: (ending: Ending) => void;
  const finished = new Promise<Ending>(resolve => {
    finish = resolve;
  });
  const crash = (error: unknown) => finish({error});
  const onSignal = (signal: NodeJS.Signals) => finish({code: 128 + constants.signals[signal]});
  const hangUp = () => onSignal('SIGHUP');

  // However many keys or results arrive together, they cost one frame.
  let pending: NodeJS.Immediate | undefined;
  let isOver = false;
  const draw = () => {
    if (isOver) return;
    const frame = workbench.frame();
    clearImmediate(pending);
    pending = undefined;
    terminal.paint(display.rowsOf(frame));
  };

  const changed = () => {
    pending ??= setImmediate(draw);
  };

  process.on('uncaughtException', crash);
  for (const signal of endingSignals) process.on(signal, onSignal);
  process.stdin.on('end', hangUp).on('error', hangUp);
  process.stderr.on('error', hangUp);
  const terminal = openTerminal(changed);
  const workbench = createWorkbench(options, {...terminal, changed, end: error => finish(error ? {error} : {code: 0})});
  const stopListening = listenToKeys(process.stdin, workbench.press);
  const {desk} = workbench;
  // A failed write to a terminal that has gone ends the process at once.
  process.once('exit', () => keepDraft(desk));
  draw();
  load(desk);

  const ending = await finished;
  isOver = true;
  keepDraft(desk);
  stopListening();
  display.close();
  terminal.close();
  if (!('code' in ending) || ending.code !== 0) process.stderr.write(unsavedNotes(desk.material));
  await desk.tasks.stopAll();
  desk.material.evidence?.whole.close();
  for (const signal of endingSignals) process.off(signal, onSignal);
  process.off('uncaughtException', crash);
  if ('error' in ending) throw ending.error;
  return {code: ending.code, sealed: desk.material.sealed.map(({result}) => result)};
}
