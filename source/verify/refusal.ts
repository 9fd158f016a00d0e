import {RecordFault} from './read.ts';
import type {Report} from './report.ts';

const unknown = 'Unknown. It could not be opened.';

/** The report for a zip or folder that was refused before any check could run. Other errors are thrown on. */
export function refusal(error: unknown): Report {
  if (!(error instanceof RecordFault)) throw error;
  return {
    ok: false,
    format: 'unreadable',
    checks: [{name: 'parse', status: 'FAIL', detail: error.message}],
    warnings: [],
    answers: {intact: `No. ${error.message}`, signer: unknown, time: unknown},
    proves: [],
    doesNotProve: [],
    verdict: 'FAIL parse',
  };
}
