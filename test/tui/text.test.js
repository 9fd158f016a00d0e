import {stripVTControlCharacters} from 'node:util';
import fc from 'fast-check';
import {renderToString} from 'ink';
import {createElement} from 'react';
import stringWidth from 'string-width';
import {expect, test} from 'vitest';
import {seeded} from '../support/fuzz.js';

process.env.LC_ALL = 'C.UTF-8';
const {clustersOf} = await import('../../source/tui/text/characters.ts');
const {highlight, line, span, textOf, wrap} = await import('../../source/tui/text/line.ts');
const {caution, field, squeezeCard, textLines} = await import('../../source/tui/text/card.ts');
const {CardLines} = await import('../../source/tui/components/card.tsx');
const {Columns, Rest, Words} = await import('../../source/tui/components/text.tsx');

const drawn = (element, columns) => stripVTControlCharacters(renderToString(element, {columns})).split('\n');
const squeezed = (card, width, height) => drawn(createElement(CardLines, {lines: squeezeCard(card, width, height)}), width);

const pieces = fc.array(fc.constantFrom('a', 'word ', ' ', '漢', '😀', 'é', 'e\u0301', '🇫🇷', '👍🏽', '❤️', '👩‍👩‍👧', '\x1B[2J', '\u202E',
  '\u0301', '\u200D', '\u200C', '\u3164', '\u{E0100}', '\u0600', '🏽', 'ｶﾞ', 'ﾞ', 'कि', 'ำ', '한', '\u1161', '1️⃣'), {maxLength: 40}).map(each => each.join(''));
const lines = fc.array(pieces, {maxLength: 3}).map(texts => line(...texts));
const widths = fc.integer({min: 2, max: 60});

test('whatever a column holds, the next one is in its place', () => {
  fc.assert(fc.property(lines, widths, fc.constantFrom('start', 'end'), (text, width, keep) => {
    const [row] = drawn(createElement(Columns, {}, createElement(Rest, {text, keep, least: 0}), createElement(Words, {text: '|'})), width + 2);
    expect([stringWidth(row), row.at(-1)]).toEqual([width + 2, '|']);
  }), seeded(100));
});

test('wrapping loses nothing and never overflows', () => {
  fc.assert(fc.property(lines, widths, (spans, width) => {
    fc.pre([...clustersOf(textOf(spans))].every(cluster => stringWidth(cluster) <= width));
    const wrapped = wrap(spans, width).map(each => textOf(each));
    return wrapped.join('') === textOf(spans) && wrapped.every(each => stringWidth(each) <= width);
  }), seeded(100));
});

test('Ink draws every character of a line, also around a match', () => {
  fc.assert(fc.property(lines, widths, fc.constantFrom('', 'e', '👩', '👍', 'क', '1', 'ｶ'), (spans, width, sought) => {
    const body = wrap(line(span('>', 'faint'), spans), width).map(each => highlight(each, sought, 'found'));
    const rows = drawn(createElement(CardLines, {lines: body.map(text => ({text}))}), 80);
    expect(rows).toEqual(body.map(each => textOf(each).trimEnd()));
  }), {...seeded(300), examples: [[line('e\u0301\u200Ce\u0301'), 9, 'e']]});
});

test.each([
  ['\u0301rm', '\\u{301}rm'], ['r\u200Dm', 'r\\u{200d}m'], ['a\u3164b', 'a\\u{3164}b'], ['😀\u{E0100}', '😀\\u{e0100}'],
  ['e\u0301 می\u200Cروم ❤️', 'e\u0301 می\u200Cروم ❤️'],
])('what would be invisible in %j is spelt out, and no more', (text, shown) => {
  expect(span(text).text).toBe(shown);
});

test('a path keeps its end', () => {
  expect(drawn(createElement(Words, {text: '/home/dev/project/notes.md', keep: 'end'}), 10)).toEqual(['…/notes.md']);
});

test('controls are spelt out', () => {
  expect(span('a\x1B]0;title\x07\r\u202Eb').text).toBe(String.raw`a\x1b]0;title\x07\r\u{202e}b`);
});

test('highlighting takes the text literally, in any case', () => {
  expect(highlight(line('RM *.c; rm a.c'), 'rm *.c', 'found').filter(({tone}) => tone === 'found')).toEqual([{text: 'RM *.c', tone: 'found'}]);
});

test('a long field does not push a later one out of a small pane', () => {
  const fields = [...field('Asked', 'word '.repeat(100)), ...field('Before', {each: ['one', 'two', 'three']}), ...field('Mode', 'plan')];
  expect(squeezed({title: [], fields}, 30, 4))
    .toEqual(['Asked      word word word', '           word word word wor…', 'Before     one +2 more', 'Mode       plan']);
});

test('a caution is wrapped and never cut, even where each field gets one line', () => {
  const fields = [...field('Copy', 'word '.repeat(20)), ...caution('a later command may have changed it, and nothing shows how')];
  const card = {title: [], fields, isMostlyPassages: true, passages: [{lines: () => [line('text')]}]};
  expect(squeezed(card, 30, 9)).toEqual([
    'Copy       word word word wor…', 'Caution    a later command', '           may have changed', '           it, and nothing', '           shows how', 'text',
  ]);
});

test('a text too long to show keeps both ends and says so', () => {
  expect(textLines(`start${'x'.repeat(2000)}end`, 5).map(each => textOf(each))).toEqual(['start', expect.stringContaining('1,998 characters are not shown'), 'xxend']);
  expect(textLines(`start${'\n'.repeat(150)}end`, 100)).toHaveLength(11);
});

test('a passage with no room in a pane is not left out unsaid', () => {
  const card = {title: [], fields: field('Path', 'a.txt'), passages: [{heading: 'Preview', lines: () => [line('text')]}]};
  expect(squeezed(card, 30, 2)).toEqual(['Path       a.txt', '… tab shows the rest']);
});
