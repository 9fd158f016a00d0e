// Which lines of a command's output each of its programs can have printed.
import {stripVTControlCharacters} from 'node:util';
import type {Run} from '../../shell/frame.ts';
import {lineFormOf} from '../../shell/printing/extents.ts';
import {once} from '../../util/once.ts';
import type {CommandEvent} from './call-records.ts';
import {byLocale, type Printout} from './listings.ts';
import {cutMark} from './printed-lines.ts';

/** Telling whose lines are whose compares every program of a command with every other. */
const mostRuns = 300;

const silent = /^(?::\w*|cd|pushd|popd|mkdir|rmdir|rm|mv|cp|touch|chmod|export|set|sleep|true|test|\[)$/;
/** They pass on some of their lines unchanged. */
const filters = /^\s*(?:head|tail|sort|uniq|cat|tee|e?grep(?! -\w*[con])|rg(?! -\w*[con])|sed -n)\b/;
/** `sed 's|^./||'` and `cut -c3-`, as they follow `find .`. */
const dotRemover = /\| *(?:sed (?:-e )?['"]s(.)\^?\\?\.\\?\/\1\1['"]|cut -c ?3-)/;

/** The text around a program's own says where its output went: to the log, through filters, or elsewhere. */
function routeOf(command: string, {frame: {part, input}}: Run) {
  const start = command.indexOf(part.text);
  const before = command.slice(Math.max(0, start - 3), start);
  const own = command.slice(start, start + 4000).replace(dotRemover, '| cat').replaceAll(/ 2>(?:&1| ?\/dev\/null)|'[^']*'|"[^"]*"/g, '').split(/;|\n|&&|\|\|/, 1)[0]!;
  const [, ...later] = own.split('|');
  if (start === -1 || /(?:[$<]\(|`)$/.test(before) || own.includes('>') || !later.every(stage => filters.test(stage))) return 'elsewhere';
  if ((filters.test(part.text) || dotRemover.test(`|${part.text}`)) && (input !== undefined || /(?<!\|)\|\s*$/.test(before))) return 'elsewhere';
  return later.length > 0 ? 'filtered' : 'log';
}

/** The programs between two `echo`s that can be found in the output share the lines between them. */
function sectionsOf(command: string, runs: readonly Run[], lines: string[]) {
  const sections = [{runs: [] as Run[], lines}];
  for (const run of runs) {
    const section = sections.at(-1)!;
    const echoed = run.program === 'echo' ? run.operands.map(({text}) => text).join(' ') || run.argv.slice(1).join(' ') : undefined;
    const mark = echoed?.replaceAll('\\n', '');
    const at = mark ? section.lines.findIndex(line => line === mark || line === echoed) : -1;
    if (at !== -1) {
      sections.push({runs: [], lines: section.lines.slice(at + 1)});
      section.lines = section.lines.slice(0, at);
    } else if (!silent.test(run.program) && !(run.program === 'git' && run.argv[1] === 'add') && echoed === undefined && routeOf(command, run) !== 'elsewhere') section.runs.push(run);
  }

  return sections;
}

/** Long listings in a row each begin with their total. */
function ownListing(lines: string[], listings: readonly Run[], run: Run) {
  const starts = lines.flatMap((line, index) => (/^total \d/.test(line) ? [index] : []));
  const turn = listings.indexOf(run);
  return starts.length === listings.length && listings.every(({operands}) => operands.length <= 1) ? lines.slice(starts[turn], starts[turn + 1]) : [];
}

/** `ls` sorts by bytes or by the locale, so a line that is out of order in both ways starts something else. */
const breaksOrder = (lines: readonly string[], index: number) =>
  index > 0 && lines[index]! <= lines[index - 1]! && byLocale(lines[index]!, lines[index - 1]!) <= 0;

/** Plain listings in a row, if the order of the names breaks just once between each two. */
function ownNames(lines: string[], listings: readonly Run[], run: Run) {
  const starts = [0, ...lines.flatMap((line, index) => (line && breaksOrder(lines, index) ? [index] : []))];
  const turn = listings.indexOf(run);
  return starts.length === listings.length ? lines.slice(starts[turn], starts[turn + 1]) : [];
}

/** The names of files that a plain listing printed before another program's text, or after it. */
function namesAtEdge(all: readonly string[], isFirst: boolean) {
  const lines = all.at(-1) === '' ? all.slice(0, -1) : all;
  const isOther = (line: string) => !/^[\p{L}\d_][\p{L}\d_.@+-]*\/?$/u.test(line);
  const names = isFirst
    ? lines.slice(0, Math.max(0, lines.findIndex((line, index) => isOther(line) || breaksOrder(lines, index))))
    : lines.slice(lines.findLastIndex((line, index) => isOther(line) || (index + 1 < lines.length && breaksOrder(lines, index + 1))) + 1);
  return names.length < lines.length ? names.filter(name => /\.\p{L}\w*$/u.test(name)) : [];
}

const isPlainListing = ({program, argv}: Run) => program === 'ls' && argv.length - argv.filter(word => /^-[1aAFp]+$/.test(word)).length <= 2
  && !argv.some(word => /^-.*[^1aAFp]/.test(word));

export function printoutsOf({command, outcome}: CommandEvent, runs: readonly Run[], output: () => string | undefined) {
  const printed = () => (output() === undefined ? [] : stripVTControlCharacters(output()!).replace(/^\n+/, '').split(/\r?\n/));
  const sections = once(() => (runs.length > mostRuns ? [] : sectionsOf(command, runs, printed())));
  const isUncut = once(() => output() !== undefined && outcome === 'completed' && !cutMark.test(output()!));
  const isKin = (a: Run, b: Run) => a.program === b.program && (a.program !== 'git' || a.argv[1] === b.argv[1]);

  return (run: Run): Printout => {
    const args = run.argv.slice(1);
    const section = sections().find(each => each.runs.includes(run));
    if (!section) return {args, lines: [], isAlone: false, isWhole: false};
    const isWhole = isUncut() && routeOf(command, run) === 'log';
    const isBare = dotRemover.test(command);

    // The lines of a short status, of `pwd` and of their like can be told from a listing's.
    const hasFolder = section.runs[0]!.program === 'pwd';
    const others = section.runs.filter(each => each !== run && !(hasFolder && each === section.runs[0]));
    const formOf = (other: Run) => (isKin(other, run) || (other.program === 'wc' && run.program !== 'ls') ? undefined : lineFormOf(other.argv.join(' ')));
    const forms = others.flatMap(each => formOf(each) ?? []);
    const lines = section.lines.slice(hasFolder ? 1 : 0).filter(line => !forms.some(form => form.test(line) || line.startsWith('## ')));
    const mixed = section.runs.filter(each => each === run || (others.includes(each) && !formOf(each)));

    const listings = mixed.filter(({program}) => program === 'ls');
    if (run.program === 'ls' && listings.length > 1) {
      const isPlain = mixed.every(each => isPlainListing(each));
      return {args, lines: (isPlain ? ownNames : ownListing)(lines, listings, run), isAlone: isPlain, isWhole: isWhole && !isPlain};
    }

    const isAlone = mixed.every(each => each === run || (each.program === run.program && run.program !== 'git'));
    const isAtEdge = !isAlone && isPlainListing(run) && (mixed[0] === run || mixed.at(-1) === run);
    return isAtEdge ? {args, lines: namesAtEdge(lines, mixed[0] === run), isAlone: true, isWhole: false} : {args, lines, isAlone, isWhole, isBare, isSole: mixed.length === 1};
  };
}
