import {RecordFault} from '../read.ts';
import type {ReceiptVerdict} from '../receipt-formats.ts';
import type {RecordFiles} from '../record-files.ts';
import {readText} from '../text-lines.ts';
import {parseRecord} from './envelope.ts';
import {verifyReceipt, type CustodyResult} from './receipt.ts';
import {commonReport, formatCustodyReport} from './report.ts';
import type {CustodyTrust} from './statement.ts';
import {mostCustodyBytes} from './tree.ts';

/** A receipt file's content, or why it cannot be read. */
export async function readReceipt(files: RecordFiles) {
  try {
    const [path = ''] = files.entries.keys();
    return parseRecord(await readText(files, path, mostCustodyBytes)) ?? 'the file is not one JSON object, or is nested too deeply';
  } catch (error) {
    if (error instanceof RecordFault) return error.message;
    throw error;
  }
}

/** A receipt holds a call's arguments and result in clear. */
function masked(result: CustodyResult, {maskerFor}: CustodyTrust) {
  if (!maskerFor) return result;
  const strings: string[] = [];
  const text = JSON.stringify(result, (key, value: unknown) => {
    if (typeof value === 'string') strings.push(`${key}: ${value}`);
    return value;
  });
  const mask = maskerFor(strings.join('\n'));
  return JSON.parse(text, (_, value: unknown) => (typeof value === 'string' ? mask(value) : value)) as CustodyResult;
}

export async function verifyCustodyFile(files: RecordFiles, trust: CustodyTrust): Promise<ReceiptVerdict<Omit<CustodyResult, 'treeHeadByLog'>>> {
  const result = masked(await verifyReceipt(await readReceipt(files), trust), trust);
  const {treeHeadByLog: _, ...json} = result;
  return {json, text: formatCustodyReport(result), report: commonReport(result, Boolean(trust.keysUnpinned))};
}
