import type {FirstAid, Running} from '../../model/loss.ts';
import {withCommas} from '../../util/text.ts';
import {field, firstFew, prose, type Card} from '../text/card.ts';
import {line, span, widthOf, type Line} from '../text/line.ts';
import type {BannerLine} from './listing.ts';
import type {Lookup} from './lookup.ts';

function describe({opened}: Lookup, {event, detail, pids}: Running, brief = false) {
  const position = event === undefined ? undefined : opened.timeline.positionOf(event);
  const command = position !== undefined && span(opened.summary(position), 'strong');
  if (brief && command) return line(pids?.length ? span(`pid ${pids.join(', ')}: `, 'alarm') : false, command);
  const alive = pids?.length ? ` A process like it is running now: pid ${pids.join(', ')}.` : ' No process here looks like it.';
  return line(command, command && '  ', detail, pids && alive);
}

const alarm = ({reason}: Running) => span(reason === 'transcript-growing' ? '! Still growing: ' : '! May still be running: ', 'alarm');

/** One line for what must be copied, one for what may still run, and one for all standing advice. A line that is too long goes without its reason. */
export function firstAidLines(lookup: Lookup, {running, copyFirst, avoid}: FirstAid, width: number): BannerLine[] {
  function firstOf<T>(items: readonly T[], words: (item: T, brief: boolean) => Line): BannerLine[] {
    const [first] = items;
    if (first === undefined) return [];
    const end = line(items.length > 1 && span(`+${withCommas(items.length - 1)} more (!)`, 'warning'));
    return [{text: words(first, widthOf(words(first, false)) + widthOf(end) >= width), end}];
  }

  const warn = (advice: string) => line(span('! ', 'warning'), advice);
  return [
    ...firstOf(copyFirst, ({advice}) => warn(advice.replace(/: .*/, '. Press ! for the command.'))),
    ...firstOf(running, (each, brief) => line(alarm(each), describe(lookup, each, brief))),
    ...firstOf(avoid, (advice, brief) => warn(brief ? advice.replace(/: .*/, '.') : advice)),
  ];
}

export function firstAidCard(lookup: Lookup, firstAid: FirstAid | undefined): Card {
  const title = line(span('First aid', 'strong'));
  if (!firstAid) return {title, lead: prose('Still looking for commands that may be running…')};
  const {running, copyFirst, avoid} = firstAid;
  return {
    title,
    lead: prose(running.length > 0
      ? 'This may not be over. depose-tui stops nothing: check, and end it yourself.'
      : 'The record shows no flagged command that is still running.'),
    fields: [
      ...copyFirst.flatMap(({advice, command}) => [...field('Copy first', advice, 'alarm'), ...field('Run', command, 'good')]),
      ...firstFew(running, each => describe(lookup, each)).flatMap(each => field('Running?', each, 'alarm')),
      ...avoid.flatMap(advice => field('Take care', advice, 'warning')),
      ...field('Preserve', 'Press p to seal a copy of the evidence before anything changes it.', 'good'),
    ],
  };
}
