// The pieces that every other component is made of. Text reaches Ink only through `Words`, as spans that are already printable.
import {Box, Text, type BoxProps, type TextProps} from 'ink';
import {createContext, Fragment, use} from 'react';
import {hasUnicode} from '../text/characters.ts';
import {highlight, line, splitAt, widthOf, type Line, type Part, type Span, type Tone} from '../text/line.ts';

const colourless = Boolean(process.env['NO_COLOR']) || /^(?:0|false)$/.test(process.env['FORCE_COLOR'] ?? '');
const inColour = (color: string) => (colourless ? {} : {color});

// Only the terminal's own palette, on its own background, so that light and dark themes both work.
const styles: Record<Tone, TextProps> = {
  plain: {},
  faint: {dimColor: true},
  strong: {bold: true},
  accent: inColour('cyan'),
  good: inColour('green'),
  warning: inColour('yellow'),
  bad: inColour('red'),
  alarm: {...inColour('red'), bold: true},
  tab: {...inColour('cyan'), bold: true},
  selected: {inverse: true},
  matched: {...inColour('red'), bold: true, underline: true},
  found: {...inColour('yellow'), inverse: true},
};

/** What the text inside has in common. No text there can be wider than `width`, and `tone` overrides its own tones. */
export const Surroundings = createContext<{width: number; sought?: string; tone?: Tone}>({width: 80});

/** Ink keeps every text that it measures, so it gets a copy: a slice would keep a whole output alive. */
const copyOf = (text: string) => ` ${text}`.slice(1);

/** Ink takes time over each change of style. */
function inFewestSpans(spans: Line, override: Tone | undefined) {
  const kept: Span[] = [];
  for (const span of spans) {
    const tone = override ?? span.tone;
    if (span.text) kept.push({text: kept.at(-1)?.tone === tone ? kept.pop()!.text + span.text : copyOf(span.text), tone});
  }

  return kept;
}

/** One line of text, which Ink cuts to the room that it gets. A path is best cut at its start. */
export function Words({text, keep = 'start'}: {text: Part; keep?: 'start' | 'end'}) {
  const {width, sought = '', tone} = use(Surroundings);
  const whole = line(text);
  const inReach = keep === 'start' ? splitAt(whole, width + 2)[0] : splitAt(whole, widthOf(whole) - width - 2)[1];
  const spans = inFewestSpans(highlight(inReach, sought, 'found'), tone);
  const wrap = keep === 'start' ? 'truncate-end' : 'truncate-start';
  if (spans.length <= 1) return spans[0] ? <Text wrap={wrap} {...styles[spans[0].tone]}>{spans[0].text}</Text> : null;
  return (
    <Text wrap={wrap}>
      {spans.map((span, index) => (span.tone === 'plain'
        ? <Fragment key={index}>{span.text}</Fragment>
        : <Text key={index} {...styles[span.tone]}>{span.text}</Text>))}
    </Text>
  );
}

/** Text that Ink wraps, over as many lines as it takes. */
export const Paragraph = ({text}: {text: Span}) => <Text {...styles[text.tone]}>{text.text}</Text>;

/** One line of the screen, whose children stand side by side with a space between them. */
export const Columns = (props: BoxProps & {children?: React.ReactNode}) => <Box height={1} flexShrink={0} columnGap={1} {...props}/>;

/** A column of a fixed width. */
export const Cell = ({width, text}: {width: number; text?: Part}) => <Box width={width}><Words text={text}/></Box>;

/** The column that takes what the others leave. */
export const Rest = ({text, keep, least = 12}: {text: Part; keep?: 'start' | 'end'; least?: number}) =>
  <Box flexGrow={1} flexBasis={least}><Words text={text} keep={keep}/></Box>;

/** As many of its children as fit on one line, each whole. */
export const AsManyAsFit = (props: BoxProps & {children: React.ReactNode}) =>
  <Box height={1} flexGrow={1} flexBasis={0} flexWrap="wrap" overflowY="hidden" {...props}/>;

/** A box with these has no border until it turns a side on. */
export const borders = {
  borderStyle: hasUnicode ? 'single' : 'classic', borderDimColor: true,
  borderTop: false, borderBottom: false, borderLeft: false, borderRight: false,
} satisfies BoxProps;

/** A horizontal line with words at either end. Where they do not both fit, the right ones give way first. */
export function Rule({left = [], right = []}: {left?: Line; right?: Line}) {
  const {width} = use(Surroundings);
  return (
    <Box height={1} flexShrink={0}>
      <Box {...borders} borderTop width={1} flexShrink={0}/>
      {left.length > 0 && <Box marginX={1}><Words text={left}/></Box>}
      <Box {...borders} borderTop width={1} flexShrink={0} flexGrow={1}/>
      {right.length > 0 && (
        <Box marginX={1} flexShrink={1000} minWidth={Math.min(widthOf(right), Math.floor(width / 4))}><Words text={right} keep="end"/></Box>
      )}
      <Box {...borders} borderTop width={1} flexShrink={0}/>
    </Box>
  );
}
