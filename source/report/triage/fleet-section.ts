// With evidence from many hosts, the page starts with a row to each, and with where each secret lies.
import {clip, counted, printable, withCommas} from '../../util/text.ts';
import type {BundleCheck} from '../bundle-checks.ts';
import type {CaseReport} from '../case-report.ts';
import {fleetWords, mostHeldFirst, type FleetRow} from '../fleet.ts';
import {grouped} from '../groups.ts';
import {hostName, secretWords} from '../wording.ts';
import type {PageWriter} from './page-writer.ts';

const widestCell = 64;
const leastRoom = 40;
const hostsToARow = 8;

function writeHosts(page: PageWriter, fleet: readonly FleetRow[]) {
  const rows = [
    {cells: ['Host', 'Verifies', 'Bypass mode', 'Agents'], worst: '  Worst incident', style: 'dim' as const},
    ...fleet.map(row => {
      const {verifies, bypass, agents, worst} = fleetWords(row);
      const mark = row.worst ? `${row.worst.assessment === 'harmful' ? '!' : ' '} ${row.worst.id} ` : '  ';
      const cells = [hostName(row.host), verifies, bypass, agents].map(cell => clip(printable(cell), widestCell));
      return {cells, worst: mark + worst, style: row.verifies === false ? 'alarm' as const : 'plain' as const};
    }),
  ];
  const widths = rows[0]!.cells.map((_, column) => rows.reduce((widest, {cells}) => Math.max(widest, cells[column]!.length), 0));
  page.heading(`HOSTS (${withCommas(fleet.length)}): ! is harmful; add --incident ID to see one`);
  for (const [index, {cells, worst, style}] of rows.entries()) {
    const lead = `  ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join('  ')}  `;
    if (page.room(lead) >= leastRoom) {
      page.row(lead, worst, {style, leadStyle: style});
      continue;
    }

    page.row('  ', lead.trim(), {style});
    if (index > 0) page.row('    ', worst, {style});
  }
}

function writeSecretsByHost(page: PageWriter, {secrets}: CaseReport) {
  if (secrets.length > 0) page.heading(`SECRETS TO ROTATE (${withCommas(secrets.length)}), and the hosts that hold each`);
  for (const secret of mostHeldFirst(secrets)) {
    const hosts = secret.hosts.length > 0 ? secret.hosts : [hostName(null)];
    const rowFrom = (start: number) => hosts.slice(start, start + hostsToARow).join(', ');
    page.row('  ', `${secretWords(secret)}, on ${rowFrom(0)}`);
    for (let start = hostsToARow; start < hosts.length; start += hostsToARow) page.row('    ', rowFrom(start));
  }
}

/** Each caution once, since a whole fleet is likely to share it. */
function writeCautions(page: PageWriter, bundles: readonly BundleCheck[]) {
  const all = bundles.flatMap(({path, cautions}) => cautions.map(caution => ({path, caution})));
  for (const group of grouped(all, ({caution}) => caution)) {
    page.row('  ! ', `${group[0].path}${group.length > 1 ? ` and ${counted(group.length - 1, 'other bundle')}` : ''}: ${group[0].caution}`, {style: 'bold'});
  }
}

export function writeFleet(page: PageWriter, report: CaseReport, fleet: readonly FleetRow[], bundles: readonly BundleCheck[]) {
  if (fleet.length > 0) writeHosts(page, fleet);
  if (bundles.length > 1) {
    page.blank();
    const intact = `${withCommas(bundles.filter(({ok}) => ok).length)} of ${counted(bundles.length, 'bundle')} verify.`;
    page.row('  ', `${intact} That says that they are intact, not who signed them.`);
    writeCautions(page, bundles);
  }

  if (fleet.length > 0) writeSecretsByHost(page, report);
}
