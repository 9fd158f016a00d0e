// Sealing, restoring and disclosing: the cards that say what would be written, and what was.
import type {DisclosurePlan, SealPlan, SealResult} from '../../bundle/seal/options.ts';
import type {Restored} from '../../recover/restore.ts';
import {countOfGrade, gradeCounts} from '../../report/groups.ts';
import {preservedCommits} from '../../report/recover-listing.ts';
import {byteSize, counted, shellWord} from '../../util/text.ts';
import {caution, field, firstFew, prose, type Card} from '../text/card.ts';
import {line, span} from '../text/line.ts';
import {gradeNames, gradeTones} from './words.ts';

const damagedDisk = 'This place is on the damaged disk, where writing can overwrite deleted files. Choose another disk if you can.';

export type Intent = {plan?: SealPlan; objection?: string; notes: number; scope: string | undefined};

const contentsOf = ({counts, sources}: SealPlan | SealResult) => [
  counted(counts.events, 'event'), counted(counts.findings, 'finding'), counted(counts.gaps, 'gap'), counted(sources.length, 'source file'),
];

/** What sealing would write and whom it would contact. */
export function planCard({plan, objection, notes, scope}: Intent, offline: boolean): Card {
  const title = line(span('Seal a bundle', 'strong'));
  const problem = field('Problem', objection, 'alarm');
  if (!plan) return {title, lead: objection ? undefined : prose('Working out what it would hold…'), fields: problem};
  const hosts = plan.authorities.map(url => new URL(url).host).join(' and ');
  return {
    title,
    fields: [
      ...problem,
      ...caution(!objection && plan.onDamagedDisk && damagedDisk, 'alarm'),
      ...field('Holds', [...contentsOf(plan), counted(notes, 'note')].join(', ')),
      ...field('Only', scope, 'warning'),
      ...field('Size', `about ${byteSize(plan.bytes)}`),
      ...(plan.counts.secrets > 0
        ? field('Secrets', `${counted(plan.counts.secrets, 'secret')} in clear, in the raw logs. Keep the bundle private.`, 'warning')
        : field('Secrets', 'none found, but the raw logs may hold some of an unknown shape')),
      ...field('Key', plan.keyFingerprint ?? 'there is none yet, so one will be made'),
      ...field('Network', offline
        ? `none. With the timestamp on, ${hosts} would be sent one hash.`
        : `${hosts} will be sent one hash, and nothing else`),
    ],
  };
}

export const sealedCard = (result: SealResult): Card => ({
  title: line(span('Sealed', 'good')),
  lead: prose('Write down the root hash and the key fingerprint, away from this host.'),
  passages: [
    {heading: 'Root hash', ...prose(line(span(result.rootHash, 'strong')))},
    {heading: 'Key fingerprint', ...prose(line(span(result.keyFingerprint, 'strong')))},
    {heading: 'Bundle', ...prose(
      result.path,
      `${contentsOf(result).join(', ')}, ${byteSize(result.bytes)}`,
      result.timestamp && `Timestamped ${result.timestamp.time} by ${result.timestamp.authority}.`,
      ...result.notices.map(notice => line(span('! ', 'warning'), notice)),
    )},
  ],
});

export function restoredCard({folder, index, files, gitBundles}: Restored): Card {
  const guessed = files.filter(({grade, exact}) => grade === 'whole' && !exact).length;
  return {
    title: line(span('Restored', 'good')),
    fields: [
      ...field('Into', folder),
      ...field('Files', gradeCounts(files)),
      ...field('Not exact', guessed > 0 && `The line endings of ${counted(guessed, 'whole file')} are a best guess.`),
      ...field('Partial', countOfGrade(files, 'partial') > 0 && 'Each known run of lines is a file of its own, with .partial in its name.'),
      ...gitBundles.flatMap(bundle => field('Commits', preservedCommits(folder, bundle).text)),
      ...field('Index', index),
    ],
    passages: [{
      heading: 'Written below that folder. Nothing was put back in place',
      ...prose(...firstFew(files, ({grade, path, written: [first]}) => line(span(gradeNames[grade].padEnd(11), gradeTones[grade]), first?.file ?? path))),
    }],
  };
}

export const disclosedCard = ({path, disclosed, withheld, closedFields, notices}: DisclosurePlan): Card => ({
  title: line(span('Disclosed', 'good')),
  fields: [
    ...field('Into', path),
    ...field('Holds', counted(disclosed, 'event')),
    ...field('Withheld', `${counted(withheld, 'event')}, and ${counted(closedFields, 'field')} of those disclosed`),
    ...field('To check', `depose-verify ${shellWord(path)}`),
    ...notices.flatMap(notice => field('Note', notice, 'warning')),
  ],
});
