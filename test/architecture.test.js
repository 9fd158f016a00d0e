import {readdirSync, readFileSync} from 'node:fs';
import {dirname, join, relative} from 'node:path';
import {expect, test} from 'vitest';
import {projectPath} from './support/run.js';

const analysis = ['platform', 'collect', 'readers', 'shell', 'detect', 'timeline', 'recover', 'format', 'verify'];

// Evidence flows one way. Every folder may also import evidence/; commands/ and workers/ may import anything.
const allowed = {
  evidence: [],
  format: [],
  shell: [],
  verify: ['format'],
  web: ['verify', 'format'],
  platform: ['format', 'verify'],
  collect: ['format', 'platform'],
  readers: ['shell'],
  detect: ['shell'],
  timeline: ['shell'],
  recover: ['shell'],
  capture: ['format', 'platform'],
  case: analysis,
  report: ['case', ...analysis],
  seal: ['case', 'report', ...analysis],
  tui: ['case', 'report', 'seal', ...analysis],
};

const imports = readdirSync(projectPath('source'), {recursive: true}).filter(file => /\.tsx?$/.test(file)).flatMap(file =>
  [...readFileSync(projectPath('source', file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target]) => ({
    file,
    from: file.split('/')[0],
    to: target.startsWith('.') ? relative('.', join(dirname(file), target)).split('/')[0] : target,
    isOurs: target.startsWith('.'),
  })));

test('imports flow one way', () => {
  const wrong = imports.filter(({from, to, isOurs}) => isOurs && allowed[from] && ![from, 'evidence', ...allowed[from]].includes(to));
  expect(wrong.map(({file, to}) => `${file} imports ${to}`)).toEqual([]);
});

test('what the browser page shares uses nothing of Node', () => {
  expect(imports.filter(({from, to}) => ['evidence', 'format', 'verify', 'web'].includes(from) && to.startsWith('node:'))).toEqual([]);
});

test('readers open nothing', () => {
  expect(imports.filter(({from, to}) => from === 'readers' && /^node:(?:fs|child_process|net)/.test(to))).toEqual([]);
});
