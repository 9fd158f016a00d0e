import {emitKeypressEvents, type Interface, type Key as Keypress} from 'node:readline';

/** `name` is as the key table spells it. `text` is what the key types, if anything. */
export type Key = {name: string; text?: string; pasted?: boolean};

// Long enough for the rest of an arrow key's sequence to arrive, short enough for Escape to feel immediate.
const escapeCodeTimeout = 40;
const escape: Key = {name: 'esc'};
const controls: Record<string, string> = {'\r': 'enter', '\n': 'enter', '\t': 'tab', '\b': 'backspace', '\x7F': 'backspace', '\x1B': 'esc'};

function keyOfCharacter(character: string): Key {
  if (controls[character]) return {name: controls[character]};
  if (character < ' ') return {name: `ctrl-${String.fromCodePoint(character.codePointAt(0)! + 96)}`};
  return {name: character === ' ' ? 'space' : character, text: character};
}

/** Escape followed quickly by another key looks like Alt and that key. No binding uses Alt, so it counts as both keys. */
export function keysOf({sequence = '', name = '', shift}: Keypress): Key[] {
  // Any Escapes before it, then one key: a control sequence or a character.
  const [, escapes = '', rest = ''] = /^(\x1B*?)(\x1B[[O].+|.)$/su.exec(sequence) ?? [];
  if (!rest) return [];
  const key = /^\x1B./.test(rest) ? {name: name === 'tab' && shift ? 'shift-tab' : name} : keyOfCharacter(rest);
  return [...Array.from(escapes, () => escape), key];
}

/**
 * Calls `press` once for each key, also when several arrive together: Ink's own hook would hand those over as one word.
 * Returns a function that stops listening.
 */
export function listenToKeys(press: (key: Key) => void) {
  let pasted = false;
  const onKeypress = (_: unknown, keypress: Keypress) => {
    if (keypress.name?.startsWith('paste-')) pasted = keypress.name === 'paste-start';
    else for (const key of keysOf(keypress)) press({...key, pasted});
  };

  emitKeypressEvents(process.stdin, {escapeCodeTimeout} as unknown as Interface);
  process.stdin.on('keypress', onKeypress);
  return () => {
    process.stdin.off('keypress', onKeypress).pause();
  };
}
