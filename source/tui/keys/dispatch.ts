import type {Desk} from '../desk.ts';
import type {Key} from '../terminal/keyboard.ts';
import {editText} from '../work/prompt.ts';
import type {TaskName} from '../work/tasks.ts';
import {modeOf} from './binding.ts';
import {bindingsIn} from './describe.ts';

function handle(desk: Desk, key: Key) {
  const mode = modeOf(desk.state);
  const typing = mode === 'prompt' || mode === 'form';
  // A line break in a paste must not end the prompt and let the rest run as commands.
  const {name, text}: Key = typing && key.pasted && key.text === undefined ? {name: '', text: ' '} : key;
  const binding = bindingsIn(desk).find(({keys}) => keys.includes(name));
  const acceptsSearch = name === 'enter' && desk.state.prompt?.purpose === 'search';
  if (desk.state.notice && !acceptsSearch && (binding || typing)) desk.dispatch({type: 'notify', notice: undefined});
  if (!binding) return typing && text !== undefined ? editText(desk, {insert: text}) : undefined;

  const reason = binding.blocked?.(desk);
  if (reason) desk.notify(reason);
  else if (typeof binding.does === 'function') binding.does(desk);
  else desk.dispatch(binding.does);
}

/** The tasks whose outcome decides what the next key means. */
function awaited({state}: Desk): TaskName[] {
  return state.prompt?.purpose === 'search' ? [] : ['search', 'select', 'write'];
}

/** Keys typed ahead of a search, a filter or a seal wait for it, so that they act on its result. Escape and Ctrl-C cancel it. */
export function createKeyQueue(desk: Desk) {
  const waiting: Key[] = [];
  const isHeld = () => desk.tasks.isRunning(...awaited(desk));

  function drain() {
    while (waiting.length > 0 && !isHeld()) handle(desk, waiting.shift()!);
  }

  function press(key: Key) {
    // Escape is meant for a search only once the user can see that it is taking time.
    const cancels = key.name === 'ctrl-c' || (key.name === 'esc' && desk.state.progress !== undefined);
    if (cancels && isHeld()) {
      waiting.length = 0;
      desk.tasks.cancel(...awaited(desk));
      desk.notify('Cancelled.');
    } else if (key.name === 'ctrl-z') {
      handle(desk, key);
    } else {
      waiting.push(key);
      drain();
    }
  }

  return {press, drain};
}
