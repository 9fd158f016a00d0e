// PSReadLine's history: an entry to a line, with no times. In an entry of several lines, a backtick is put before each line break.
import type {Reader} from '../reader.ts';
import {continuedBy, typed, withPlainEndings} from './commands.ts';

const startsWithCmdlet = /^(?:Get|Set|New|Remove|Move|Copy|Rename|Start|Stop|Invoke|Import|Install|Test|Clear)-[A-Z]\w+(?: |$)/i;

export const powerShellHistory: Reader = {
  format: 'powershell-history',
  title: 'PowerShell history',
  agent: 'shell',
  role: 'history',
  recognises: lines => lines.filter(line => startsWithCmdlet.test(line)).length * 2 > lines.length,
  isCertain: () => false,
  framing: continuedBy('`'),
  read: record => typed('powershell', withPlainEndings(record.toString()).replaceAll('`\n', '\n'), undefined, {dialect: 'powershell'}),
};
