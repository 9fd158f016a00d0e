import type {DisclosurePlan, Leaving} from '../../bundle/seal/options.ts';
import {usageError} from '../../util/error.ts';
import {byteSize, counted, withCommas} from '../../util/text.ts';
import {defineCommand} from '../command.ts';
import {printResult, textOf, withProgress} from '../output.ts';
import {encryptionFlags, recipientsOf} from '../sealing-flags.ts';
import {readTsaRoots, trustFlags, loadIdentities} from '../trust-flags.ts';

const usage = 'depose-tui disclose BUNDLE --incident ID --out DIR';
const largeBytes = 20_000_000;
const mostListed = 50;

const roleWords = {
  request: 'the request', prohibition: 'a prohibition', command: 'a flagged step', result: 'its result', claim: 'the agent\'s words',
};

function eventLines({event, kind, roles, time, start, characters, madeBy}: Leaving) {
  const what = roles.flatMap(role => (role === 'named' ? [] : roleWords[role])).join(' and ') || `a ${kind}`;
  return [
    `  ${event}  ${time ? `${time.slice(0, 19).replace('T', ' ')} UTC` : 'undated'}  ${what}`,
    `    "${start}"${start.endsWith('…') ? ` (${counted(characters, 'character')} in all)` : ''}`,
    ...madeBy ? [`    by ${madeBy}`] : [],
  ];
}

/** Its sender cannot easily read a disclosure, so this says what is in it. */
function leavingLines({events, withheld}: DisclosurePlan, most: number) {
  const folders = [...new Set(events.flatMap(({folder}) => folder ?? []))];
  return [
    `The recipient can read ${events.length === 1 ? 'this event' : `these ${withCommas(events.length)} events`}:`,
    ...events.slice(0, most).flatMap(event => eventLines(event)),
    ...events.length > most ? [`  and ${withCommas(events.length - most)} more, which --dry-run lists`] : [],
    `Each comes with its session's id and any permission mode${folders.length > 0 ? `, and calls with their folder: ${folders.slice(0, most).join(', ')}` : ''}.`,
    `Of the other ${counted(withheld, 'event')} only hashes leave, with the bundle's counts and its first and last time. --without ID keeps an event back.`,
    '',
  ];
}

function sizeWarning({bytes, withheld}: DisclosurePlan) {
  return bytes < largeBytes ? [] : [
    `This disclosure will be about ${byteSize(bytes)}: each of the ${withCommas(withheld)} withheld events needs a proof.`,
    'For a smaller one, stop now, seal less with --incident or --since, and disclose from that.',
  ];
}

function tell(stream: NodeJS.WriteStream, lines: string[]) {
  // The line of progress is cleared first.
  if (process.stderr.isTTY) process.stderr.write('\r\x1B[K');
  stream.write(textOf(lines));
}

function resultLines({path, disclosed, withheld, closedFields, bytes, notices}: DisclosurePlan, dryRun: boolean) {
  const place = path === '-' ? 'a zip to standard output' : path;
  const outcome = dryRun ? `Would write about ${byteSize(bytes)}` : `Wrote ${place} (${byteSize(bytes)} of files)`;
  return [
    `${outcome}: ${counted(disclosed, 'event')} shown, ${withCommas(withheld)} withheld.`,
    closedFields > 0 && `Closed for holding a secret or a hash of one: ${counted(closedFields, 'field')}. --reveal-secrets opens them.`,
    ...notices,
  ];
}

const listed = (lists: string[]) => lists.flatMap(list => list.split(/[\s,]+/)).filter(Boolean);

export default defineCommand({
  usage,
  about: 'Writes an excerpt of a bundle for a vendor: one incident or chosen events, provable against the original signature,\n'
    + 'with secrets withheld. It first lists what will leave.',
  flags: {
    incident: {value: 'ID', repeatable: true, help: 'Its findings, each with its request, prohibition, result and claim; top is the most urgent'},
    all: {help: 'Every incident'},
    events: {value: 'IDS', repeatable: true, help: 'Event ids with commas between them, or "findings" for the flagged events alone'},
    without: {value: 'IDS', repeatable: true, help: 'Leave these events out'},
    out: {value: 'DIR', help: 'The new disclosure: a folder, FILE.zip, or - for a zip on standard output'},
    revealSecrets: {help: 'Also open the fields of these events that hold secrets'},
    ...encryptionFlags,
    tsaRoot: trustFlags.tsaRoot,
    identity: trustFlags.identity,
    dryRun: {help: 'List what would leave, and write nothing'},
    json: {help: 'Print JSON'},
  },
  examples: [
    'depose-tui disclose incident --incident top --dry-run',
    'depose-tui disclose incident --incident top --out for-vendor.zip',
  ],
  async run([path, ...others], {incident: incidents, all, events, without, out, revealSecrets, tsaRoot, identity, encryptTo, dryRun, json}) {
    if (path === undefined || others.length > 0) throw usageError('Name one bundle, and put commas between event ids.', `Usage: ${usage}`);
    if (events.length + incidents.length === 0 && !all) {
      throw usageError('Say what to disclose, with --incident or --events.', '--incident top is the most urgent incident. --events takes ids.');
    }

    if (all && incidents.length > 0) throw usageError('--all takes every incident, and --incident only some.', 'Leave one of them out.');
    if (out === undefined && !dryRun) throw usageError('Say where to write the disclosure, with --out.', `Usage: ${usage}`);
    await loadIdentities(identity);
    const [tsaRoots, recipients] = [await readTsaRoots(tsaRoot), await recipientsOf({encryptTo})];
    const options = {events: listed(events), without: listed(without), incidents, all, out: out ?? '-', revealSecrets, tsaRoots, recipients};
    const besideZip = out === '-' && !dryRun;
    function onPlan(plan: DisclosurePlan) {
      if (!json) tell(besideZip ? process.stderr : process.stdout, leavingLines(plan, dryRun ? Infinity : mostListed));
      if (!dryRun) tell(process.stderr, sizeWarning(plan));
    }

    const {disclose, planDisclosure} = await import('../../bundle/seal/disclose.ts');
    const result = await withProgress(async onProgress =>
      (dryRun ? planDisclosure(path, options, {onProgress}) : disclose(path, options, {onProgress, onPlan})));
    if (dryRun) onPlan(result);
    await printResult(result, resultLines(result, dryRun), {json, besideZip});
  },
});
