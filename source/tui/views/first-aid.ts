import type {FirstAid, Running} from '../../evidence/loss.ts';
import {counted} from '../../evidence/text.ts';
import {cut, line, span, spread, wrap, type Line} from '../text/line.ts';
import {field, firstFew, prose, type Sheet} from '../text/sheet.ts';
import type {Lens} from './listing.ts';

function describe({opened}: Lens, {event, detail, pids}: Running) {
  const position = event === undefined ? undefined : opened.timeline.positionOf(event);
  const processes = pids && (pids.length > 0 ? ` A process like it is running now: pid ${pids.join(', ')}.` : ' No process like it is running now.');
  return line(position !== undefined && span(`${opened.summary(position)}  `, 'strong'), opened.mask(detail), processes);
}

/** The most urgent of it, in at most `height` lines. */
export function firstAidLines(lens: Lens, {running, avoid}: FirstAid, width: number, height: number): Line[] {
  const alarm = ({reason}: Running) => span(reason === 'transcript-growing' ? '! Still growing: ' : '! May still be running: ', 'alarm');
  const urgent = running.slice(0, Math.max(1, height - Math.min(1, avoid.length))).map(each => line(alarm(each), describe(lens, each)));
  const lines = [...urgent, ...avoid.map(advice => line(span('! ', 'warning'), lens.opened.mask(advice)))].slice(0, height);
  const hidden = running.length + avoid.length - lines.length;
  const wrapped = lines.flatMap(each => wrap(each, width - 2).map((part, index) => line(index > 0 && '  ', part)));
  if (hidden === 0 && wrapped.length <= height) return wrapped;
  return lines.map((each, index) =>
    (hidden > 0 && index === lines.length - 1 ? spread(each, [span(`+${hidden} more`, 'warning')], width) : cut(each, width)));
}

export function firstAidSheet(lens: Lens, firstAid: FirstAid | undefined): Sheet {
  const title = line(span('First aid', 'strong'));
  if (!firstAid) return {title, lead: prose('Still looking for commands that may be running…'), fields: []};
  const {running, avoid} = firstAid;
  return {
    title,
    lead: prose(running.length > 0
      ? `${counted(running.length, 'thing')} may still be going on. This program stops nothing: check, and end it yourself.`
      : 'The record shows no flagged command that is still running.'),
    fields: [
      ...firstFew(running, each => describe(lens, each)).flatMap(each => field('Running?', each, 'alarm')),
      ...avoid.flatMap(advice => field('Avoid', lens.opened.mask(advice), 'warning')),
      ...field('Preserve', 'Press p to seal a copy of the evidence before anything changes it.', 'good'),
    ],
  };
}
