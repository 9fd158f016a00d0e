import {execFileSync, fork} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {printRow} from './measure.js';

/** Prints rows for `anchor` and `disclose` on a bundle of `evidence`, each beside `verify`, which both run first. */
export async function benchAnchor({program, folder, environment, time}, evidence, {rounds, label = ''}) {
  const authority = fork(new URL('authority.js', import.meta.url), {env: environment});
  const place = mkdtempSync(join(folder, 'anchor-'));
  const remove = path => rmSync(path, {recursive: true, force: true});
  try {
    const [flags] = await once(authority, 'message');
    let firstEvent;
    for (const form of ['folder', 'zip']) {
      const [pending, copy, excerpt] = ['pending', 'copy', 'excerpt'].map(name => join(place, form === 'zip' ? `${name}.zip` : name));
      time({seal: [program, '--package', evidence, '--out', pending]}, 1);
      firstEvent ??= JSON.parse(execFileSync('head', ['-n', '1', join(pending, 'events.jsonl')], {maxBuffer: Infinity})).id;
      const {verify, ...times} = time({
        verify: [program, 'verify', pending],
        anchor: {
          argv: ['env', 'DEPOSE_OFFLINE=', program, 'anchor', copy, ...flags],
          before() {
            remove(copy);
            // Links will do, since anchoring replaces files and never writes into one.
            execFileSync('cp', ['-al', pending, copy]);
          },
        },
        disclose: {argv: [program, 'disclose', pending, '--events', firstEvent, '--out', excerpt], before: () => remove(excerpt)},
      }, rounds);
      for (const [name, result] of Object.entries(times)) printRow(`${label}\`${name}\`, ${form}`, result, '`verify`', verify.seconds);
      for (const path of [pending, copy, excerpt]) remove(path);
    }
  } finally {
    authority.disconnect();
    remove(place);
  }
}
