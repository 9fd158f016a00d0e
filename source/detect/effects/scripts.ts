// Scripts that ran and whose text the logs do not hold. The commands that they echoed are judged, and so is today's copy where the disk has one.
import {commandAt, outputOf, type CommandEvent} from '../../files/log/call-records.ts';
import type {ScriptChanges} from '../../files/later-signs.ts';
import type {Event} from '../../model/event.ts';
import type {Match, UnreadScript} from '../../model/finding.ts';
import {isWorthKeeping} from '../../recover/worth-keeping.ts';
import {inSlices, type Work} from '../../runtime/work.ts';
import type {ReadFile} from '../../shell/frame.ts';
import {fileUses, simpleCommands} from '../../shell/trace.ts';
import {addTo} from '../../util/lists.ts';
import {once} from '../../util/once.ts';
import {baseName, resolvePath, type Path} from '../../util/paths.ts';
import {shellWord} from '../../util/text.ts';
import {isPrecious} from '../path-classes.ts';
import {scriptAt} from '../second-pass.ts';
import type {AddedMatch, Evidence} from './effect-rules.ts';
import {isRewriting, recipeLine} from './signs.ts';
import {namedByCommand, type Rewrite} from './written.ts';

/** Make tries these after `Makefile`, which stands for all three. */
const otherMakefiles = new Set(['makefile', 'GNUmakefile']);

const mostLinesEchoed = 100;
const printedFolder = /^make\S*: Entering directory ['`](.+)'$|^> \S+@\S* \S+ (\/.+)$/m;

function asTodays(match: Match, isChanged: boolean): Match {
  const caveat = isChanged ? 'A script has changed since it ran, so it may have done something else.' : 'The log does not hold the text that ran.';
  return {...match, title: `${match.title}, by today's copy of the script`, loses: `${match.loses} ${caveat}`};
}

const beyond = (known: readonly Match[], matches: readonly Match[]) =>
  matches.filter(({rule, part}) => !known.some(each => each.rule === rule && each.part === part));

/** The commands that a runner printed as it ran them: `make` as they are, npm after `>`, yarn and bun after `$`, and `set -x` after `+`. */
function echoedBy({timeline, attachments}: Evidence, event: CommandEvent) {
  const commands = simpleCommands(event.command, event.dialect);
  const runner = commands.find(({program}) => /^(?:g?make|just|p?npm|yarn|bun)$/.test(program));
  if (event.kind !== 'call' || commands.some(({program, remote}) => remote || program === 'cat')) return undefined;
  const isMake = /make|just/.test(runner?.program ?? '');
  if (isMake && runner!.args.some(word => /^-\w*n|^--dry-run$|^help$/.test(word))) return undefined;
  const output = outputOf(timeline, attachments, event);
  const line = isMake ? recipeLine : runner ? /(?<=^> (?:\S+@\S* .*|[\w:-]+)\n> |^\$ ).*/gm : /(?<=^\++ )[a-z].*/gm;
  const lines = commands.some(({program}) => /^(?:git|diff|sed|grep|rg)$/.test(program)) && !runner ? [] : output.match(line) ?? [];
  const folder = printedFolder.exec(output)?.slice(1).find(Boolean) ?? (runner ?? commands.at(-1))?.directory;
  const steps = lines.slice(0, mostLinesEchoed).map(text => (text.startsWith('cd ') ? `(${text})` : text));
  return steps.length > 0 ? [...folder ? [`cd ${shellWord(folder)}`] : [], ...steps].join('\n') : undefined;
}

function judgeEchoes(evidence: Evidence, event: CommandEvent) {
  const command = evidence.hasSign(event.position, 'echoes') ? echoedBy(evidence, event) : undefined;
  const matches = command ? evidence.rules.fact({...event, command, text: command}).matches : [];
  return matches.map(match => ({...match, title: `${match.title}, as its output shows`}));
}

/** Judges a command with today's copies in place of what the log lacks. `unread` says of each such script whether there is one. */
function judgeToday(evidence: Evidence, event: CommandEvent) {
  const disk = evidence.hostFiles.diskOf(event.host);
  const unread = new Map<Path, boolean>();
  const inLog: Path[] = [];
  const own = once(() => new Set(fileUses(event.command).map(({path}) => path)));
  const readFile: ReadFile = written => {
    const path = resolvePath(written, event);
    const logged = scriptAt(evidence, path, event.position);
    if (logged) inLog.push(path);
    // The rules ask whether a setting that is written was there before, which today's disk cannot say.
    if (written.startsWith('/etc/') && own().has(written)) return logged;
    // What is read from the disk is sealed, and a sourced .env is no script.
    if (logged || isPrecious(path) || !isWorthKeeping(path, event.cwd) || /^@|\$/.test(written)) return logged;
    const content = disk.content(path);
    const text = content && !content.includes(0) ? content.toString() : undefined;
    if (text !== undefined || !otherMakefiles.has(baseName(path))) unread.set(path, text !== undefined);
    return text === undefined ? undefined : {text, events: []};
  };

  const {matches, files} = evidence.rules.fact(event, {cwd: event.cwd, readFile});
  const today = [...unread].flatMap(([path, isThere]) => (isThere ? disk.at(path) ?? [] : []));
  const isChanged = today.some(entry => entry.type !== 'absent' && (entry.modified ?? 0) > (event.time ?? Infinity));
  const added = today.length > 0 ? beyond(evidence.matchesAt(event.position), matches) : [];
  const rewrites = !isChanged && files.some(use => isRewriting(use)) ? namedByCommand(event, readFile) : [];
  const changes = files.filter(use => use.use !== 'prints' && !own().has(use.path));
  return {position: event.position, unread, inLog, rewrites, changes, matches: added.map(match => asTodays(match, isChanged))};
}

const sameCommand = ({host, cwd, session, text}: Event) => [host, cwd, session, text].join('\0');

/** `running` are the commands that run a file. A session repeats them, so a harmless one is judged only where it first ran. */
export async function judgeUnreadScripts(evidence: Evidence, running: readonly number[], work: Work) {
  const judged = new Map<string, ReturnType<typeof judgeToday>>();
  const runs = new Map<Path, Array<{position: number; isJudgedToday: boolean}>>();
  const matches: AddedMatch[] = [];
  const rewrites = new Map<number, Rewrite[]>();
  const scriptChanges: ScriptChanges[] = [];
  const written = new Set<Path>();
  await inSlices(running.length, 'Judging scripts', work, index => {
    const position = running[index]!;
    const event = commandAt(evidence.timeline, position);
    if (!event || event.outcome === 'rejected') return;
    const earlier = judged.get(sameCommand(event));
    const isEdited = (path: Path) => evidence.timeline.touching(path)
      .some(each => each > earlier!.position && each < position && /^(?:write|edit|patch)$/.test(evidence.timeline.outline(each).action ?? ''));
    const verdict = earlier?.matches.length === 0 && !earlier.inLog.some(path => isEdited(path)) ? earlier : judgeToday(evidence, event);
    // From then on, the file is the script's own output.
    const first = verdict.rewrites.filter(({path}) => !written.has(path));
    for (const {path} of first) written.add(path);
    if (first.length > 0) rewrites.set(position, first);
    if (verdict.changes.length > 0) scriptChanges.push({position, uses: verdict.changes});
    judged.set(sameCommand(event), verdict);
    // What was echoed is what ran, so today's copy adds only other kinds of step.
    const echoed = verdict.unread.size > 0 ? beyond(evidence.matchesAt(position), judgeEchoes(evidence, event)) : [];
    const own = [...echoed, ...verdict.matches.filter(({rule}) => !echoed.some(each => each.rule === rule))];
    matches.push(...own.map(match => ({position, match})));
    for (const [path, isJudgedToday] of verdict.unread) addTo(runs, path, {position, isJudgedToday});
  });

  const unreadScripts = Array.from(runs, ([path, own]): UnreadScript =>
    ({path, isJudgedToday: own.every(({isJudgedToday}) => isJudgedToday), runs: own.map(({position}) => position)}));
  return {matches, rewrites, unreadScripts, scriptChanges};
}
