import {Box} from 'ink';
import {use} from 'react';
import type {ViewModel} from '../view-model.ts';
import {Pane} from './card.tsx';
import {List} from './list.tsx';
import {borders, Columns, Rest, Surroundings, Words} from './text.tsx';

type ListViewProps = Pick<ViewModel, 'listing' | 'banner' | 'layout' | 'place' | 'row'>;

const Banner = ({lines}: {lines: ViewModel['banner']}) =>
  lines.map(({text, end}, index) => <Columns key={index}><Rest text={text}/><Words text={end}/></Columns>);

/** A list, with the details of its selected row below it or beside it. */
export function ListView({listing, banner, layout: {list, pane}, place, row}: ListViewProps) {
  const {sought} = use(Surroundings);
  if (!row) return <><Banner lines={banner}/><Pane card={listing.empty} height={list.height + pane.height}/></>;
  return (
    <>
      <Banner lines={banner}/>
      <Box flexDirection={pane.beside ? 'row' : 'column'} flexShrink={0} columnGap={1}>
        <Surroundings value={{width: list.width, sought}}>
          <Box width={list.width} flexDirection="column"><List rows={listing} place={place} height={list.height}/></Box>
        </Surroundings>
        <Surroundings value={{width: pane.width, sought}}>
          <Box flexDirection="column" flexGrow={1} {...pane.beside && {...borders, borderLeft: true, paddingLeft: 1, flexBasis: 0}}>
            <Pane card={row.card()} height={pane.height}/>
          </Box>
        </Surroundings>
      </Box>
    </>
  );
}
