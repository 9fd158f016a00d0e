import {execFile} from 'node:child_process';
import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {promisify} from 'node:util';

type Process = {pid: number; words: string[]};

const fromProc = () => readdirSync('/proc').filter(name => /^\d+$/.test(name)).flatMap(name => {
  try {
    return [{pid: Number(name), words: readFileSync(`/proc/${name}/cmdline`, 'utf8').split('\0')}];
  } catch {
    // It has ended since the listing.
    return [];
  }
});

async function fromPs() {
  const {stdout} = await promisify(execFile)('/bin/ps', ['-axww', '-o', 'pid=,args='], {timeout: 5000, maxBuffer: 64_000_000});
  return stdout.trim().split('\n').map(line => line.trim().split(/\s+/)).map(([pid, ...words]) => ({pid: Number(pid), words}));
}

/** This machine's processes, or undefined if they cannot be listed. They are only looked at, never signalled. */
export const listProcesses = async (): Promise<Process[] | undefined> =>
  existsSync('/proc/self/cmdline') ? fromProc() : fromPs().catch(() => undefined);
