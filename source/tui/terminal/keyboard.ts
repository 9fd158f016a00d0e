// Ink's hook hands several keys over as one word, and cannot tell Backspace from Delete. Node's reader spills the end of
// a sequence that it does not know, such as Shift-Enter's, as typed characters, and here those would be commands.

/** `name` is as the key table spells it. `text` is what the key types, if anything. A whole paste is one key, named `paste`. */
export type Key = {name: string; text?: string};

// How long the rest may take to arrive. Escape by itself must feel immediate, and a lost end of a paste must not hold the keys for ever.
const patience = {escape: 50, sequence: 500, paste: 2000};
const [pasteStart, pasteEnd] = ['\x1B[200~', '\x1B[201~'];

// An old mouse report, a function key of the Linux console, any other control sequence, a keypad key, or one character.
const token = /\x1B\[M[^]{3}|\x1B\[\[(?:[A-E]|\d~)|\x1B\[[\d:;<=>?]*[$@-Z^-~]|\x1BO\d*[@-~]|\r\n|[^]/uy;
const unfinished = /\x1B(?:\[M[^]{0,2}|\[\[\d?|\[[\d:;<=>?]*|O\d*)?$/uy;

const controls: Record<string, string> = {'\r': 'enter', '\n': 'enter', '\t': 'tab', '\b': 'backspace', '\x7F': 'backspace', '\x1B': 'esc'};
const byLetter: Record<string, string> = {A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end', Z: 'shift-tab'};
const byNumber: Record<string, string> = {1: 'home', 7: 'home', 4: 'end', 8: 'end', 3: 'delete', 5: 'pageup', 6: 'pagedown'};

/** Shift, Alt and Control make no difference to a key that sends a sequence. */
function nameOfSequence(sequence: string) {
  if (sequence === '\x1BOM') return 'enter';
  const [, letter = '', number = ''] = /^\x1B(?:[[O][\d;]*([A-Z])|\[+(\d)(?:;\d+)?[~^$@])$/.exec(sequence) ?? [];
  return byLetter[letter] ?? byNumber[number] ?? 'unknown';
}

function keyOf(sent: string): Key {
  if (/^\x1B[^]/.test(sent)) return {name: nameOfSequence(sent)};
  if (sent < ' ' || sent === '\x7F') return {name: controls[sent[0]!] ?? `ctrl-${String.fromCodePoint(sent.codePointAt(0)! + 96)}`};
  return {name: sent === ' ' ? 'space' : sent, text: sent};
}

function matchAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/**
 * The keys in what a terminal sent, and the rest, which is the start of a key or a paste. With `isAll`, no more will come.
 * Escape followed quickly by a character looks like Alt and that key. No binding uses Alt, so it counts as both keys.
 */
export function readKeys(sent: string, {isAll}: {isAll: boolean}) {
  const keys: Key[] = [];
  let index = 0;
  while (index < sent.length) {
    if (sent.startsWith(pasteStart, index)) {
      const end = sent.indexOf(pasteEnd, index);
      if (end < 0 && !isAll) break;
      keys.push({name: 'paste', text: sent.slice(index + pasteStart.length, end < 0 ? undefined : end)});
      index = end < 0 ? sent.length : end + pasteEnd.length;
    } else {
      const start = matchAt(unfinished, sent, index);
      if (start && !isAll) break;
      const next = start ?? matchAt(token, sent, index)!;
      keys.push(keyOf(next));
      index += next.length;
    }
  }

  return {keys, rest: sent.slice(index)};
}

/** Calls `press` once for each key, however the reads divide them. Returns a function that stops listening. */
export function listenToKeys(input: NodeJS.ReadableStream, press: (key: Key) => void) {
  let held = '';
  let timer: NodeJS.Timeout | undefined;

  function take(sent: string, isAll = false) {
    clearTimeout(timer);
    const {keys, rest} = readKeys(held + sent, {isAll});
    held = rest;
    const wait = rest.startsWith(pasteStart) ? patience.paste : rest.length > 1 ? patience.sequence : patience.escape;
    // After a busy spell timers run before input is read, so the input gets one more turn.
    const own = timer = rest ? setTimeout(() => setImmediate(() => timer === own && take('', true)), wait) : undefined;
    for (const key of keys) press(key);
  }

  input.setEncoding('utf8').on('data', take);
  return () => {
    clearTimeout(timer);
    timer = undefined;
    input.off('data', take).pause();
  };
}
