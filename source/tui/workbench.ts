import {createDesk, type Options, type Surroundings} from './desk.ts';
import {composeFrame} from './frame.ts';
import {footerLine, helpSheet} from './keys/describe.ts';
import {createKeyQueue} from './keys/dispatch.ts';

/** The whole investigator apart from the terminal: keys in, frames out. */
export function createWorkbench(options: Options, surroundings: Surroundings) {
  const desk = createDesk(options, surroundings, helpSheet);
  const {press, drain} = createKeyQueue(desk);
  desk.update({notes: options.sealing.notes});
  return {
    desk,
    press,
    frame() {
      drain();
      const size = surroundings.size();
      return composeFrame(desk.state, desk.material, desk.scene, {size, footer: footerLine(desk, size.columns)});
    },
  };
}
