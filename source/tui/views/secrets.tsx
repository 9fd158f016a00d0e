import {inClear} from '../../case/masked-case.ts';
import type {Secret} from '../../model/finding.ts';
import {counted} from '../../util/text.ts';
import {Cell, Rest, Words} from '../components/text.tsx';
import {field, firstFew, prose, textLines, type Card} from '../text/card.ts';
import {line, span} from '../text/line.ts';
import {When} from './columns.tsx';
import {cornerOf} from './inspector.ts';
import {rowsOf, type Row, type View} from './listing.ts';
import type {Lookup} from './lookup.ts';
import {callOf, gist, mention} from './words.ts';

function secretRow(lookup: Lookup, secret: Secret, revealed: boolean): Row {
  const {kind, name, service, masked, firstSeen, settingsFile, usedIn} = secret;
  const {timeline, request} = lookup.opened;
  const position = firstSeen === undefined ? undefined : timeline.positionOf(firstSeen);
  const entry = position === undefined ? undefined : timeline.entry(position);
  const isRevealed = revealed || request.revealSecrets;
  const card = (): Card => ({
    title: line(span(`Rotate this ${kind}`, 'strong')),
    corner: entry && cornerOf(entry),
    lead: {lines: most => (isRevealed ? textLines(inClear(secret).value, most, 'alarm') : [line(masked, span('  v reveals it', 'faint'))])},
    fields: [
      ...field('Name', name),
      ...field('For', service),
      ...field('First seen', entry
        ? line(span(`${lookup.clock.full(entry.time)}  `, 'faint'), gist(lookup, callOf(lookup, entry.position)))
        : settingsFile),
      ...field('Used in', usedIn.length === 0
        ? line(span('no later command in the record', 'faint'))
        : {each: firstFew(usedIn, id => mention(lookup, timeline.positionOf(id)!, entry ?? {}))}),
      ...field('Why', entry
        ? 'It is in the log in clear, so whoever has read the log or the conversation has it.'
        : 'It is in the agent\'s settings in clear, so whoever can read them has it.'),
    ],
  });
  return {
    position,
    card,
    columns: () => (
      <>
        <When lookup={lookup} entry={entry}/>
        <Cell width={22} text={kind}/>
        <Rest text={line(name && `${name}=`, masked, service && span(` for ${service}`, 'faint'))}/>
        <Words text={usedIn.length > 0 && span(`used ${counted(usedIn.length, 'time')}`, 'warning')}/>
      </>
    ),
  };
}

const noSecrets: Card = {
  title: line('No secrets found'),
  lead: prose('Nothing looks like a token, key or password. One of an unknown shape would be missed.'),
};

export const secretsView: View<'secrets'> = {
  name: 'secrets',
  listShare: 0.5,
  count: ({secrets}) => secrets?.length,
  listing: ({lookup, evidence: {secrets}, state: {revealed}}) => ({
    ...rowsOf(secrets ?? [], (secret, index) => secretRow(lookup, secret, index === revealed)),
    empty: secrets ? noSecrets : {title: line('Looking for secrets…')},
  }),
};
