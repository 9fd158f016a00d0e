import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {machine} from '../support/capture.js';
import {eventsOf, open} from '../support/cases.js';
import {execute, scratch} from '../support/run.js';

async function installed(standIns) {
  const host = machine(standIns);
  expect((await host.cli(['capture', 'install'])).code).toBe(0);
  return {...host, recorded: async () => eventsOf(await open({home: host.home}), 'capture')};
}

const shells = ['/bin/dash', '/bin/bash', '/bin/zsh'].filter(path => existsSync(path));
const awkward = ['', ' ', 'a\nb\n', '\n', '\'"\\', '%s\\0', '*', '$(x)', '-n', 'é😀', 'depose-shim/1', 'x'.repeat(100_000)];

test.each(shells)('under %s, arguments reach the program and the record exactly', async shell => {
  const {shims, env, project, recorded} = await installed();
  for (const args of [[], ['plan', ''], awkward]) {
    const {stdout, stderr} = await execute(shell, [join(shims, 'terraform'), ...args], {env, cwd: project});
    expect([stdout, stderr]).toEqual([`${args.join('\0')}\0`, '']);
  }

  const events = await recorded();
  expect(events.map(({argv}) => argv.slice(1)).sort((a, b) => a.length - b.length)).toEqual([[], ['plan', ''], awkward]);
  expect(events[0]).toMatchObject({cwd: project, tool: 'terraform', detail: {parentPid: process.pid}});
  expect(Math.abs(events[0].time - Date.now())).toBeLessThan(120_000);
});

test('bytes that are not UTF-8 are kept, in a private file', async () => {
  const {shell, store} = await installed();
  const odd = Buffer.from([0xFF, 0xC3, 0]);
  expect((await shell(String.raw`terraform "$(printf '\377\303')"`)).bytes).toEqual(odd);
  const file = join(store, readdirSync(store)[0]);
  expect([readFileSync(file).includes(odd), statSync(file).mode & 0o777]).toEqual([true, 0o600]);
});

test('the program has the same process, input, umask, environment, exit code and signal', async () => {
  const {shell, programs} = await installed({
    aws: 'cat; umask; env | grep -v ^_= | sort; echo oops >&2; exit 7', gh: 'echo $$; kill -TERM $$',
  });
  const options = {input: 'typed\n', extra: {store: 'mine', file: 'mine', LC_ALL: 'C.UTF-8'}};
  const through = await shell('umask 027; aws', options);
  expect(through).toMatchObject({code: 7, stderr: 'oops\n', stdout: (await shell(`umask 027; ${programs}/aws`, options)).stdout});
  const {signal, stdout} = await shell('echo $$; exec gh');
  expect([signal, new Set(stdout.trim().split('\n')).size]).toEqual(['SIGTERM', 1]);
});

test('the real rm runs, whether the store is missing, full or unwritable', async () => {
  const {home, project, store, shell, recorded} = await installed();
  const removes = async (before = '') => {
    writeFileSync(join(project, 'old'), '');
    expect(await shell(`${before} name=old; rm "$name"`)).toMatchObject({code: 0, stdout: '', stderr: ''});
    expect(existsSync(join(project, 'old'))).toBe(false);
  };

  rmSync(store, {recursive: true});
  await removes();
  expect(await recorded()).toMatchObject([{command: 'rm old'}]);
  await removes('ulimit -f 0;');
  rmSync(store, {recursive: true});
  writeFileSync(store, '');
  await removes();
  expect((await open({home})).gaps.map(({reason}) => reason)).toContain('capture_failed');
});

test('a shim takes neither itself nor another for the program, and an absent program gets none', async () => {
  const {shell, shims, programs, cli} = await installed();
  const [other, links] = [scratch(), scratch()];
  await cli(['capture', 'install'], {DEPOSE_HOME: other});
  symlinkSync(join(shims, 'terraform'), join(links, 'terraform'));
  mkdirSync(join(links, 'folder/terraform'), {recursive: true});
  const extra = {PATH: [links, shims, `${other}/bin`, `${shims}/`, `${links}/folder`, programs].join(':')};
  expect((await shell('terraform plan', {extra})).stdout).toBe('plan\0');
  expect((await shell('command -v railway', {extra})).stdout).toBe('');
  rmSync(join(programs, 'terraform'));
  expect(await shell('terraform plan', {extra})).toMatchObject({code: 127, stderr: 'terraform: command not found\n'});
});

test.each(shells)('under %s, 200 writers at once lose and mix nothing', async runner => {
  const {home, shims, shell} = await installed({terraform: ':'});
  const fillers = ['short', 'm'.repeat(600), 'two\nlines', '😀'.repeat(600), 'l'.repeat(20_000)];
  await shell('i=0; while [ $i -lt 40 ]; do for filler do $SH "$SHIM" $i "$filler" & done; i=$((i + 1)); done; wait',
    {args: fillers, extra: {SH: runner, SHIM: join(shims, 'terraform')}});
  const opened = await open({home});
  const expected = fillers.flatMap(filler => Array.from({length: 40}, (_, index) => `terraform ${index} ${filler}`));
  expect(eventsOf(opened).map(({argv}) => argv.join(' '))).toSatisfy(found =>
    found.length === 200 && expected.every(each => found.includes(each)));
});
