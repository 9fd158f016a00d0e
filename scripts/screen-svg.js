// Draws what a terminal emulator holds as SVG, cell for cell.

export const themes = {
  dark: {background: '#16181d', foreground: '#d7dae0', colours: ['#16181d', '#f2777a', '#8fce8f', '#e6c07b', '#6cb6ff', '#cc99cc', '#66cccc', '#d7dae0']},
  light: {background: '#ffffff', foreground: '#1f2328', colours: ['#1f2328', '#c91b00', '#00a600', '#999900', '#0225c7', '#b200b2', '#00a6b2', '#bfbfbf']},
};

const cell = {width: 8.4, height: 18};
const margin = 12;
const escaped = text => text.replace(/[&<>]/g, character => `&#${character.codePointAt(0)};`);
const round = number => Number(number.toFixed(1));

function lookOf(each, {background, foreground, colours}) {
  const colour = each.isFgDefault() ? foreground : colours[each.getFgColor() % 8];
  const style = [each.isBold() && 'font-weight="bold"', each.isDim() && 'opacity=".6"', each.isUnderline() && 'text-decoration="underline"'];
  return {behind: each.isInverse() ? colour : undefined, attributes: [`fill="${each.isInverse() ? background : colour}"`, ...style].filter(Boolean).join(' ')};
}

function runsOf(line, columns, theme) {
  const runs = [];
  for (let column = 0; column < columns; column++) {
    const each = line.getCell(column);
    const look = lookOf(each, theme);
    const last = runs.at(-1);
    const run = last?.attributes === look.attributes && last.behind === look.behind ? last : runs[runs.push({...look, column, cells: 0, text: ''}) - 1];
    run.cells++;
    if (each.getWidth() > 0) run.text += each.getChars() || ' ';
  }

  return runs;
}

export function screenSvg({buffer, cols, rows}, theme = themes.dark) {
  const shapes = Array.from({length: rows}, (_, row) => runsOf(buffer.active.getLine(row), cols, theme).flatMap(({behind, attributes, column, cells, text}) => {
    const [x, y, width] = [round(margin + column * cell.width), margin + row * cell.height, round(cells * cell.width)];
    return [
      behind && `<rect x="${x}" y="${y}" width="${width}" height="${cell.height}" fill="${behind}"/>`,
      text.trim() && `<text x="${x}" y="${y + 14}" textLength="${width}" ${attributes}>${escaped(text).replaceAll(' ', '\u00A0')}</text>`,
    ];
  }).filter(Boolean).join(''));
  const [width, height] = [round(cols * cell.width + 2 * margin), rows * cell.height + 2 * margin];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-size="14" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">`,
    `<rect width="100%" height="100%" rx="6" fill="${theme.background}"/>`,
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
