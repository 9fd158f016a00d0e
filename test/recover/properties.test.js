import {createPatch} from 'diff';
import fc from 'fast-check';
import {expect} from 'vitest';
import {patchChanges} from '../../source/readers/codex/patch.ts';
import {complete, completeText} from '../../source/recover/fragments.ts';
import {applyPatch} from '../../source/recover/patches.ts';
import {property, soup} from '../support/fuzz.js';

const file = soup(['a', 'b', ' ', '\n', '\n', '\n', '\r\n', '-- ', '++ ', '@@', '***', '\\', '$&']);
const patch = soup([
  '*** Update File: a\n', '*** Add File: b\n', '*** Move to: c\n', '*** End of File\n', '*** End Patch\n', '@@\n', '@@ a\n', '@@ -0,0 +1 @@\n',
  '@@ -2,9 +1 @@\n', '-a\n', '+b\n', ' a\n', '\\ No newline\n', '\r', '\n',
]);

property('a unified diff turns one text into the other', 400, [file, file, fc.nat(3)], (before, after, context) => {
  fc.pre(before !== after);
  const hunks = createPatch('a', before, after, '', '', {context}).replace(/^[^@]*/, '');
  expect(completeText(applyPatch(complete(before), hunks))).toBe(after);
});

property('no patch makes a partly known file whole', 300, [file, patch], (text, body) => {
  for (const {hunks = body} of patchChanges(`*** Update File: a\n${body}`)) {
    applyPatch(complete(text), hunks);
    expect(completeText(applyPatch({fragments: [{startLine: 5, text}]}, hunks) ?? {fragments: []})).toBeUndefined();
  }
});
