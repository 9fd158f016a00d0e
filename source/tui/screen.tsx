import {Box, Text, type TextProps} from 'ink';
import {hasUnicode} from './text/alphabet.ts';
import type {Line, Tone} from './text/line.ts';

/** Exactly the rows that are on the screen, already cut to size. */
export type Frame = {
  top: readonly Line[];
  body: readonly Line[];
  /** On a wide terminal, the pane to the right of the body, and the column where it starts. */
  beside?: {lines: readonly Line[]; column: number};
  bottom: readonly Line[];
};

// Only the terminal's own palette, on its own background, so that light and dark themes both work.
const styles: Record<Tone, TextProps> = {
  plain: {},
  faint: {dimColor: true},
  strong: {bold: true},
  accent: {color: 'cyan'},
  good: {color: 'green'},
  warning: {color: 'yellow'},
  bad: {color: 'red'},
  alarm: {color: 'red', bold: true},
  tab: {color: 'cyan', bold: true},
  selected: {inverse: true},
  matched: {color: 'red', bold: true, underline: true},
  found: {color: 'yellow', inverse: true},
};

const styleOf = (tone: Tone) => (process.env['NO_COLOR'] ? {...styles[tone], color: undefined} : styles[tone]);

// Ink spends time on each character, and more on a text that is not all ASCII. So each span is a cell of its own, and padding has no text.
const Row = ({spans}: {spans: Line}) => (
  <Box height={1} flexShrink={0}>
    {spans.map(({text, tone}, index) => (tone === 'plain' && /^ *$/.test(text)
      ? text && <Box key={index} width={text.length} flexShrink={0}/>
      : <Text key={index} wrap="truncate" {...styleOf(tone)}>{text}</Text>))}
  </Box>
);

const Rows = ({lines}: {lines: readonly Line[]}) => lines.map((spans, index) => <Row key={index} spans={spans}/>);

const SidePane = ({lines}: {lines: readonly Line[]}) => (
  <Box
    flexDirection="column" flexGrow={1} borderStyle={hasUnicode ? 'single' : 'classic'} borderDimColor
    borderTop={false} borderRight={false} borderBottom={false}
  >
    <Rows lines={lines}/>
  </Box>
);

export const Screen = ({frame: {top, body, beside, bottom}, columns, rows}: {frame: Frame; columns: number; rows: number}) => (
  <Box flexDirection="column" width={columns} height={rows}>
    <Rows lines={top}/>
    <Box flexGrow={1}>
      <Box flexDirection="column" width={beside?.column ?? columns} flexShrink={0}><Rows lines={body}/></Box>
      {beside && <SidePane lines={beside.lines}/>}
    </Box>
    <Rows lines={bottom}/>
  </Box>
);
