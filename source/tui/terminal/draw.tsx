import {Box, renderToString, Text, type TextProps} from 'ink';
import {widthOf, type Line, type Tone} from '../text/line.ts';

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

// Ink spends time on each character, and more on a text that is not all ASCII. So each span is a cell of its own, and padding has no text.
const Row = ({spans, colourless}: {spans: Line; colourless: boolean}) => (
  <Box height={1} flexShrink={0}>
    {spans.map(({text, tone}, index) => (tone === 'plain' && /^ *$/.test(text)
      ? <Box key={index} width={text.length} flexShrink={0}/>
      : <Text key={index} wrap="truncate" {...styles[tone]} {...colourless && {color: undefined}}>{text}</Text>))}
  </Box>
);

/** Each line as Ink lays it out and styles it. */
export function drawLines(lines: readonly Line[], colourless: boolean) {
  const rows = lines.map((spans, index) => <Row key={index} spans={spans} colourless={colourless}/>);
  const columns = Math.max(...lines.map(spans => widthOf(spans)));
  return renderToString(<Box flexDirection="column">{rows}</Box>, {columns}).split('\n');
}
