import {expect, test} from 'vitest';
import {jsonText} from '../../source/commands/output.ts';

test('JSON has no lone surrogate, and text that only spells one is kept', () => {
  expect(JSON.parse(jsonText({'\uD83D': ['\\\uDE00', '\\ud83d', '😀']}))).toEqual({'\uFFFD': ['\\\uFFFD', '\\ud83d', '😀']});
});
