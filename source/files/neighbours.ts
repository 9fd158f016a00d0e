// Files that a command printed next to a lost one. Their text, as it was then, shows where the lost one starts and ends.
import {shellGlob} from '../util/globs.ts';
import {resolvePath, type Path} from '../util/paths.ts';
import {fileUses} from '../shell/trace.ts';
import type {Files} from './files.ts';
import {commandAt, commandOutput} from './log/call-records.ts';
import {completeText} from './log/fragments.ts';
import {byLocale} from './log/listings.ts';
import {printedLines} from './log/printed-lines.ts';
import type {FileHistory, Hindsight} from './log/file-history.ts';
import type {Copy, Measures, Observation, ProviderContext, Wanted} from './provider.ts';

type Sources = Pick<ProviderContext, 'timeline' | 'hostFiles'> & {history: FileHistory};

/** A file's size and lines at a moment, as last shown before it, or else next shown before `until`, with no change between. */
export function measuresNear(files: Files, path: Path, moment: number, until: number): Measures {
  const own = files.observed(path, until).filter(each => each.path === path && each.moment < until);
  const nearest = (key: 'size' | 'lines') => {
    const tells = (each: Observation) => each[key] !== undefined || /^(?:changed|made|absent|moved)$/.test(each.says);
    return own.findLast(each => each.moment < moment && tells(each))?.[key] ?? own.find(each => each.moment > moment && tells(each))?.[key];
  };

  return {size: nearest('size'), lines: nearest('lines')};
}

/** The disk is asked at once, so that a bundle holds its answers. */
export function neighbourTexts(
  {timeline, hostFiles, history}: Sources,
  files: Files,
  wanted: readonly Wanted[],
  copies: ReadonlyMap<Path, readonly Copy[]>,
): Hindsight['textOf'] {
  function unchangedSince(path: Path, position: number) {
    const {host, time = 0} = timeline.entry(position);
    const disk = hostFiles.diskOf(host);
    const found = disk.at(path);
    return found?.type === 'file' && (found.modified ?? Infinity) < time ? disk.content(path) : undefined;
  }

  function committedAt(path: Path, position: number) {
    const {standing, isConfirmed} = files.stateAt(path, position);
    const isEarlier = ({kind, time = Infinity}: Copy) => kind === 'committed' && time < (timeline.entry(position).time ?? 0);
    return standing === 'clean' && isConfirmed ? copies.get(path)?.find(copy => isEarlier(copy))?.bytes() : undefined;
  }

  const texts = new Map<string, string>();
  for (const {path, position} of wanted.flatMap(({path: lost, damage}) => history.printedBeside(lost, damage.event.position))) {
    const bytes = unchangedSince(path, position) ?? committedAt(path, position);
    if (bytes) texts.set(`${position} ${path}`, Buffer.from(bytes).toString());
  }

  return (path, position) => texts.get(`${position} ${path}`);
}

const mostCommandsRead = 3;
const mostFilesPrinted = 50;

/** What `cat dir/*` printed of a file. Only the model of files knows the names that the pattern stood for. */
export function printedByPattern({timeline, attachments}: ProviderContext, files: Files, {path, damage: {event: loss}}: Wanted, patterns: readonly Path[]): Copy[] {
  const positions = patterns.flatMap(pattern => timeline.touching(pattern))
    .filter(position => position < loss.position && timeline.hostAt(position) === loss.host).sort((a, b) => a - b);
  return positions.slice(-mostCommandsRead).flatMap(position => {
    const event = commandAt(timeline, position);
    const onlyPrints = event?.outcome === 'completed' && fileUses(event.command, event.dialect).every(({use}) => use === 'prints');
    const output = onlyPrints ? commandOutput(timeline, attachments, event) : undefined;
    if (!event || output?.isRelayed !== false) return [];

    function namesFitting(word: string) {
      const pattern = resolvePath(word, event!);
      const names = files.filesAt(pattern, position).filter(name => shellGlob(pattern)(name)).sort();
      // The shell sorts by bytes or by the locale.
      const isOrdered = names.every((name, index) => index === 0 || byLocale(names[index - 1]!, name) < 0);
      const isMeasured = names.length <= mostFilesPrinted && names.every(name => measuresNear(files, name, position, loss.position).size !== undefined);
      return isOrdered && isMeasured && names.length > 1 ? names : undefined;
    }

    const steps = printedLines(event, output.text, namesFitting).stepsOf(path).before
      .flatMap(step => (step.type === 'beside' ? step.steps(() => undefined, each => measuresNear(files, each, position, loss.position)) : []));
    return steps.flatMap((step): Copy[] => {
      const text = step.type === 'seen' ? completeText(step.content) : undefined;
      if (step.type !== 'seen' || text === undefined) return [];
      const isExact = step.endings === 'kept' && !step.guessed;
      return [{path, kind: 'remnant', from: step.from, time: event.time, after: position, isExact, doubt: step.doubt, only: loss.id, bytes: () => Buffer.from(text)}];
    });
  });
}
