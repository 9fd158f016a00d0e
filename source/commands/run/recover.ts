import {resolve} from 'node:path';
import {usageError} from '../../evidence/error.ts';
import {isWithin} from '../../evidence/paths.ts';
import {defineCommand} from '../command.ts';
import {caseRequest, evidenceFlags, withCase} from '../evidence-flags.ts';
import {print, printJson} from '../output.ts';

export default defineCommand({
  usage: 'depose-tui recover [evidence] [--json] [--out DIR] [--at EVENT] [--path GLOB]',
  about: 'Lists the lost files that can be got back, each as it was just before the loss, and commands that rescue lost commits.\nIt writes nothing without --out, and runs no command.',
  flags: {
    out: {value: 'DIR', help: 'Write the files below this new folder, each under its original path'},
    at: {value: 'EVENT', help: 'Every file as it was just before this event'},
    path: {value: 'GLOB', repeatable: true, help: 'These files, whether or not they were lost'},
    json: {help: 'Print JSON'},
    ...evidenceFlags,
  },
  examples: ['depose-tui recover --demo', 'depose-tui recover --demo --out restored', 'depose-tui recover --demo --path \'*.py\' --json'],
  async run(paths, flags) {
    const {out, at, path: patterns} = flags;
    const [{checkNewFolder, restoreFiles}, {pickFiles}, {recoveredData, recoveredText}] =
      await Promise.all([import('../../recover/restore.ts'), import('../../case/recovery/pick-files.ts'), import('../../report/recovered.ts')]);
    if (out) checkNewFolder(out);
    return withCase(caseRequest(paths, flags), async opened => {
      const bundle = out && opened.bundles.find(({path}) => isWithin(resolve(out), resolve(path)));
      if (bundle) throw usageError(`${out} is inside the bundle ${bundle.path}, which would then fail to verify.`, 'Name a folder outside it.');
      const recovery = await opened.recovery();
      const files = pickFiles(opened, recovery, {at, patterns});
      const isPicked = at !== undefined || patterns.length > 0;
      const data = recoveredData(opened, files, isPicked ? [] : recovery.commits, out ? restoreFiles(files, out) : undefined);
      await (flags.json ? printJson(data) : print(recoveredText(data, isPicked)));
    });
  },
});
