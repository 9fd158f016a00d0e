// Draws what a terminal emulator holds as SVG, cell for cell.

const background = '#16181d';
const foreground = '#d7dae0';
const colours = [background, '#f2777a', '#8fce8f', '#e6c07b', '#6cb6ff', '#cc99cc', '#66cccc', foreground];

const cell = {width: 8.4, height: 18};
const margin = 12;
const font = 'font-size="14" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace"';
const escaped = text => text.replace(/[&<>]/g, character => `&#${character.codePointAt(0)};`);
const round = number => Number(number.toFixed(1));

function lookOf(each) {
  const colour = each.isFgDefault() ? foreground : colours[each.getFgColor() % 8];
  const style = [
    each.isBold() && 'font-weight="bold"',
    each.isDim() && 'opacity=".6"',
    each.isUnderline() && 'text-decoration="underline"',
  ];
  const attributes = [`fill="${each.isInverse() ? background : colour}"`, ...style].filter(Boolean).join(' ');
  return {behind: each.isInverse() ? colour : undefined, attributes};
}

function runsOf(line, columns) {
  const runs = [];
  for (let column = 0; column < columns; column++) {
    const each = line.getCell(column);
    const look = lookOf(each);
    const last = runs.at(-1);
    if (last?.attributes !== look.attributes || last.behind !== look.behind) runs.push({...look, column, cells: 0, text: ''});
    const run = runs.at(-1);
    run.cells++;
    if (each.getWidth() > 0) run.text += each.getChars() || ' ';
  }

  return runs;
}

function shapesOf({behind, attributes, column, cells, text}, row) {
  const [x, y, width] = [round(margin + column * cell.width), margin + row * cell.height, round(cells * cell.width)];
  return [
    behind && `<rect x="${x}" y="${y}" width="${width}" height="${cell.height}" fill="${behind}"/>`,
    text.trim() && `<text x="${x}" y="${y + 14}" textLength="${width}" ${attributes}>${escaped(text).replaceAll(' ', '\u00A0')}</text>`,
  ].filter(Boolean);
}

export function screenSvg({buffer, cols, rows}) {
  const rowShapes = row => runsOf(buffer.active.getLine(row), cols).flatMap(run => shapesOf(run, row)).join('');
  const shapes = Array.from({length: rows}, (_, row) => rowShapes(row));
  const [width, height] = [round(cols * cell.width + 2 * margin), rows * cell.height + 2 * margin];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ${font}>`,
    `<rect width="100%" height="100%" rx="6" fill="${background}"/>`,
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
