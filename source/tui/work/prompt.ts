import type {Desk} from '../desk.ts';
import {typed, type Edit} from '../state/editor.ts';
import {applyFilter} from './evidence.ts';
import {goToTime} from './navigate.ts';
import {setNote} from './notes.ts';
import {searchAgain, searchAsTyped} from './search.ts';
import {discloseMarked, planPackage, restore} from './write.ts';

const pauseInTyping = 150;

export const askForFilter = (desk: Desk) =>
  desk.dispatch({type: 'prompt', purpose: 'filter', text: desk.material.evidence!.selection.query});

export function editText(desk: Desk, edit: Edit) {
  const before = desk.state.prompt;
  desk.dispatch({type: 'edit', edit});
  const {prompt, form} = desk.state;
  if (form?.focus === 'out') planPackage(desk, pauseInTyping);
  if (prompt?.purpose === 'search' && typed(prompt.editor) !== typed(before!.editor)) searchAsTyped(desk, typed(prompt.editor));
}

export function cancelPrompt(desk: Desk) {
  desk.tasks.cancel('search');
  if (desk.state.prompt?.purpose === 'search') desk.dispatch({type: 'rewind'});
  desk.dispatch({type: 'end-prompt'});
}

const askAgain = (desk: Desk) => desk.notify('Nothing is written yet. Type the name of a new folder, or press esc.', 'bad');

/** An answer that cannot be used leaves the prompt open, so that it can be corrected. */
export function submitPrompt(desk: Desk) {
  const {purpose, editor, event, origin} = desk.state.prompt!;
  const text = typed(editor).trim();
  switch (purpose) {
    case 'filter': return applyFilter(desk, text, () => desk.dispatch({type: 'end-prompt'}, {type: 'view', view: 'timeline'}));
    case 'time': return text ? goToTime(desk, text) : cancelPrompt(desk);
    case 'restore': return text ? restore(desk, text) : askAgain(desk);
    case 'disclose': return text ? discloseMarked(desk, text) : askAgain(desk);
    case 'search': {
      if (typed(editor)) return desk.dispatch({type: 'end-prompt'});
      cancelPrompt(desk);
      return origin.sought ? searchAgain(desk, 1) : undefined;
    }

    default: {
      desk.dispatch({type: 'end-prompt'});
      if (!text && purpose !== 'note') desk.notify(`It is not ${purpose}: that needs a reason.`);
      setNote(desk, event!, purpose, text || undefined);
    }
  }
}

/** A dropped connection should not cost the note that was being typed. */
export function keepDraft(desk: Desk) {
  const {prompt} = desk.state;
  if (prompt?.purpose === 'note' && typed(prompt.editor).trim()) submitPrompt(desk);
}
