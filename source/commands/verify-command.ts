import {usageError} from '../evidence/error.ts';
import type {BatchRunner} from '../verify/bundle/event-batch.ts';
import {defineCommand} from './command.ts';
import {print, printJson, withProgress} from './output.ts';
import {trustFlags, trustOf} from './trust-flags.ts';

/** `depose-tui verify` and `depose-verify` are this one command. */
export const verifyCommand = (program: string, loadRunner?: () => Promise<BatchRunner>) => defineCommand({
  usage: `${program} PATH`,
  about: 'Checks a DEPOSE bundle or disclosure, a Perathos log or pack, or an agent-custody receipt, as a folder, a zip or a file.\n'
    + 'It uses no network. Exit code 0: valid. 1: invalid. 2: it could not be checked.',
  flags: {...trustFlags, json: {help: 'Print the report as JSON'}},
  examples: [`${program} incident.zip`, `${program} ./incident --expected-key-fingerprint "$FINGERPRINT" --strict`],
  async run([path, ...others], flags) {
    if (path === undefined || others.length > 0) throw usageError(`Give one path to check${path ? `, not ${others.length + 1}` : ''}.`, `Usage: ${program} PATH`);
    const [trust, runBatches, {verifyPath}, {reportJson, reportText}] = await Promise.all([
      trustOf(flags), loadRunner?.(), import('../platform/verify-path.ts'), import('../verify/report-text.ts'),
    ]);
    const report = await withProgress(async onProgress => verifyPath(path, trust, {onProgress, runBatches}));
    await (flags.json ? printJson(reportJson(report)) : print(reportText(report, path)));
    return report.ok ? 0 : 1;
  },
});
