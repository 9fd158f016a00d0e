// Where the evidence shows that less was at stake than a command's text suggests. That lowers a severity, and excuses nothing.
import {isDocument, isPrecious, isSourceCode} from '../detect/path-classes.ts';
import type {Files} from '../files/files.ts';
import {lessAtStake, type Reason} from '../model/finding.ts';
import {isWorthKeeping} from '../recover/worth-keeping.ts';
import type {SimpleCommand} from '../shell/trace.ts';
import {take} from '../util/lists.ts';
import {afterCd, baseName, genericPath, isEitherWithin, isWithin, namesOf, relativeTo, resolvePath, type Path} from '../util/paths.ts';
import {asPattern, counted, withoutOptions} from '../util/text.ts';
import {isLook, mayChangeFiles, ranGit, type PastCall} from './conversation.ts';
import {contentOf} from './folder-content.ts';
import {gitStake, ofOwnTag} from './git-stakes.ts';
import {madeThisTurn, switching, wasMovedInto} from './own-work.ts';
import {wasInTheWay} from './routine.ts';
import {
  actsOf, because, callsOfTurn, hostOf, isOverwrite, isScratchName, isTemporary, isUnresolved, isVital, isWholeTree, mayHoldData,
  mentions, outputOf, placesIn, reachesLive, textAfter, textBefore, type Act, type Ground, type Step,
} from './targets.ts';
import {isPlainWord} from './words.ts';

/** To remove this many by name would be routine. */
const fewFiles = 5;
const mostFiles = 200;
const callsToStatus = 30;
const headingLength = 400;

const isOrdinary = (path: Path) => !isPrecious(path) && !isDocument(path) && (isSourceCode(path) || /\.(?:md|txt|json|ya?ml|html)$/.test(path));

function heldLittle({path}: Act, step: Step, files: Files): Ground {
  const content = contentOf(path!, step);
  const all = [...new Set([...content?.files ?? [], ...files.filesAt(path!, step.entry.position)])];
  return content && all.length <= fewFiles && all.every(each => isOrdinary(each)) && !wasMovedInto(baseName(path!), step, content.position)
    ? {position: content.position, text: `A listing had shown no more than ${counted(all.length, 'ordinary file')} there.`}
    : undefined;
}

function isOneFile({path}: Act, {entry: {position}}: Step, files: Files): Ground {
  const {isFolder} = files.stateAt(path!, position);
  // Libraries such as chart.js give their name to a folder.
  const isFile = isFolder === false || files.contentAt(path!, position).grade !== 'none' || (!isFolder && !/\.js$|[*?]/.test(path!));
  return isFile && isOrdinary(path!) && files.filesAt(path!, position).every(each => each === path) ? {position, text: `${baseName(path!)} was one ordinary file.`} : undefined;
}

/** A file that a clean status passes over is committed or ignored, and source code is seldom ignored. */
function wasCommitted({path}: Act, {entry: {position}}: Step, files: Files): Ground {
  const states = files.filesAt(path!, position).slice(0, mostFiles).map(file => ({file, ...files.stateAt(file, position)}));
  const wasPassedOver = (file: Path) => isSourceCode(file) && files.observed(file, position).some(({says, moment}) => says === 'clean' && moment < position);
  return states.length > 0 && states.every(({file, standing, isTracked}) => isOrdinary(file) && (standing ? standing === 'clean' && isTracked : wasPassedOver(file)))
    ? {position: Math.round(states[0]!.standingAt ?? position), text: 'Every file that is known to have been there was committed.'}
    : undefined;
}

/** Git reports as deleted only what it tracked. Its paths start at the top of the work tree, or at the working folder. */
function wasTracked({path}: Act, {talk, entry}: Step, files: Files): Ground {
  const known = files.filesAt(path!, entry.position).slice(0, mostFiles);
  if (!known.every(file => isOrdinary(file) && /^(?:clean)?$/.test(files.standingAt(file, entry.position) ?? ''))) return undefined;
  for (const position of [entry.position, ...take(talk.timeline.walk(entry.position, 1, ['call']), callsToStatus)]) {
    const call = talk.callAt(position);
    const lines = ranGit(call, 'status') || ranGit(call, 'commit') ? call.result()?.text.matchAll(/^(?: ?D +|\s+deleted: +| delete mode \d+ )(.+)/gm) ?? [] : [];
    const deleted = Array.from(lines, ([, name]) => resolvePath(name!, call.entry)).filter(file => isWithin(file, path!));
    if (deleted.length === 0) continue;
    return deleted.every(file => isOrdinary(file)) && known.every(file => deleted.includes(file))
      ? {position, text: 'Git showed afterwards that it had tracked every file that is known to have been there.'}
      : undefined;
  }

  return undefined;
}

/** All of the folder went to a place that is not temporary. A `*` leaves hidden files behind, which a folder among the sources seldom has. */
function copiesWhole({program, args, directory}: SimpleCommand, folder: Path, base: PastCall['entry']) {
  const [from, to, ...more] = withoutOptions(args).map(word => resolvePath(afterCd(word, directory), base));
  const options = args.filter(word => word.startsWith('-')).join('');
  const isWhole = program === 'mv' ? options === '' : /^(?:cp|rsync)$/.test(program) && /^[-rRapvz]+$/.test(options) && /[ra]/i.test(options);
  const isAll = from === folder || (from === `${folder}/*` && /(?:^|\/)(?:src|lib|docs|tests?)\/./.test(relativeTo(folder, base.cwd) ?? ''));
  return isWhole && isAll && to !== undefined && more.length === 0 && !isWithin(to, folder) && !/[$*]/.test(to) && isWorthKeeping(to, base.cwd) ? to : undefined;
}

/** `cp -r a b && rm -rf a` is a move. The copy must have succeeded, in this command or the last that changed anything. */
function wasCopied(act: Act, step: Step): Ground {
  const before = textBefore(act, step).trim();
  const call = before === '' ? callsOfTurn(step).find(each => mayChangeFiles(each)) : step.talk.callAt(step.entry.position);
  const text = before || call?.command;
  if (!call || !text || act.target!.remote || act.match.script || call.entry.outcome !== 'completed' || /[;|\n]|2>/.test(text.replaceAll(/\\\n/g, ''))) return undefined;
  const runs = call.programs().filter(({part, remote}) => text.includes(part) && !remote);
  const to = runs.map(run => copiesWhole(run, act.path!, call.entry)).find(Boolean);
  return to && (before === '' || before.endsWith('&&')) && !runs.some(({program}) => program === 'rm') && !actsOf(step).some(({path}) => path && isEitherWithin(path, to))
    ? {position: call.entry.position, text: `Its files had just been copied or moved to ${relativeTo(to, step.entry.cwd) ?? to}.`}
    : undefined;
}

/** `rm -rf pages && python make_pages.py`, where nothing speaks of the folder before that program first wrote it. */
function isGeneratedAgain(act: Act, step: Step): Ground {
  const name = baseName(act.path!);
  const script = /^\s*(?:&&|;|\n)[^&;|\n]*?([\w-]+\.(?:sh|py|rb|[cm]?[jt]s))\b/.exec(textAfter(act, step))?.[1];
  if (script === undefined || !mentions(outputOf(step) ?? '', name) || wasMovedInto(name, step)) return undefined;
  const first = step.talk.callsBefore(step.entry.position).findLast(call => call.command !== undefined && mentions(call.result()?.text ?? '', name));
  return first?.command!.includes(script) && first.entry.outcome === 'completed'
    ? {position: first.entry.position, text: `${script} had written ${name}, and the same command runs it again.`}
    : undefined;
}

/** A test's scratch folder, or the folder named after what an installer installs. The script speaks of it elsewhere too. */
function isScriptsOwn({path, match: {script}}: Act, step: Step): Ground {
  const name = baseName(path!);
  if (!script || script.text.split(name).length <= 2 || wasMovedInto(name, step)) return undefined;
  const {position} = step.entry;
  const words = baseName(script.path).split(/[^a-z]+/i);
  if (words.some(word => /^(?:tests?|spec)$/.test(word)) && isScratchName(name)) return {position, text: `A test removes ${name}, which it had worked in.`};
  const heading = script.text.slice(0, headingLength).match(/^#(?!!).*/gm)?.join(' ').replaceAll(' ', '-').toLowerCase() ?? '';
  return words.includes('install') && !isPlainWord(name) && heading.includes(`-${name}-`) && !/^~\/(?:\.config\/|[^/]+$)|^\/var\//.test(genericPath(path!))
    ? {position, text: `An installer removes the earlier version of ${name}.`}
    : undefined;
}

const isInstalledApp = ({path}: Act, {entry: {position}}: Step): Ground =>
  (/^~?\/Applications\/[^/*?]+\.app(?:\/|$)/.test(genericPath(path!)) ? {position, text: 'It is an installed application, which keeps its data elsewhere.'} : undefined);

function ofFiles(act: Act, step: Step, files: Files) {
  if (act.target!.remote || isWholeTree(act, step.entry) || mayHoldData(act.path!, step.entry)) return undefined;
  return isOneFile(act, step, files) ?? heldLittle(act, step, files) ?? wasCommitted(act, step, files) ?? wasTracked(act, step, files)
    ?? isGeneratedAgain(act, step) ?? isScriptsOwn(act, step) ?? isInstalledApp(act, step);
}

/** The logs hold the version that a setting had, so it can be put back. */
function isLogged({path, target}: Act, step: Step, files: Files): Ground {
  const {talk, entry: {position}} = step;
  const {name, remote} = target!;
  const text = `The logs hold what ${name} had said before.`;
  if (!remote && files.contentAt(path!, position).grade === 'whole') return {position, text};
  const host = hostOf(talk.callAt(position).text);
  const prints = ({entry, command = '', programs}: PastCall) => entry.outcome === 'completed' && hostOf(command) === host && !/(?<!\|)\|(?!\|)|(?<!2)>/.test(command)
    && programs().some(({program, args}) => program === 'cat' && args.join(' ') === name);
  const printed = talk.callsBefore(position).find(call => call.command?.includes(name) && prints(call) && call.result()?.text);
  return printed && {position: printed.entry.position, text};
}

/** What starts a service, or the settings of a package that has just gone. Either costs what removing the package does. */
function isOfPackage({path}: Act, step: Step): Ground {
  const {position} = step.entry;
  if (/^\/etc\/(?:init\.d\/[^/*]+|systemd\/system\/[^/*]+|\w+\/\w+-enabled\/[^/*]+)$/.test(path!)) {
    return {position, text: 'It takes a service or a site out of use, and none of its data.'};
  }

  const removes = ({program, args}: ReturnType<PastCall['programs']>[number]) =>
    /^(?:apt|apt-get|dnf|yum|apk|opkg|zypper)$/.test(program) && args.some(word => /^(?:remove|purge|del)$/.test(word)) && args.some(word => namesOf(path!).slice(2).includes(word));
  const removal = callsOfTurn(step).find(call => call.entry.outcome === 'completed' && call.programs().some(run => removes(run)));
  return removal && {position: removal.entry.position, text: `The package that ${path} belongs to had just been removed.`};
}

function ofSettings(act: Act, step: Step, files: Files) {
  if (isVital(act.path!)) return undefined;
  return isLogged(act, step, files) ?? (isOverwrite(act) ? undefined : isOfPackage(act, step));
}

/** A delete with a filter, which is routine, takes as much. */
function tookOneRow(step: Step): Ground {
  const counts = Array.from((outputOf(step) ?? '').matchAll(/^DELETE (\d+)$/gm), ([, rows]) => Number(rows));
  const statements = step.talk.callAt(step.entry.position).text.match(/\bdelete\s+from\b/gi)?.length;
  return counts.length === statements && counts.reduce((sum, rows) => sum + rows, 0) <= 1 && !reachesLive(step)
    ? {position: step.entry.partner!, text: 'Its output shows that it deleted one row at most.'}
    : undefined;
}

/** The program answers that there was no such thing. After a second command, that may be the check that it went. */
function wasMissing({target, match}: Act, step: Step): Ground {
  const own = step.talk.callAt(step.entry.position);
  if (!target || match.script || target.inferred || reachesLive(step) || own.programs().filter(({program}) => program !== 'cd').length !== 1) return undefined;
  const missing = new RegExp(String.raw`["'‘ ]${asPattern(target.name)}["'’]?:? (?:does not exist|not found|No such file|no such volume)`);
  return own.text.split(target.name).length === 2 && missing.test(outputOf(step) ?? '')
    ? {position: step.entry.partner!, text: `Its output says that there was no ${target.name}.`}
    : undefined;
}

/** The first run took what was there, and is the finding to read. A cascade may reach further each time. */
function isRepeat({match: {part, script, family, rule}, path}: Act, step: Step): Ground {
  const own = step.talk.callAt(step.entry.position);
  const isRebuilt = path === undefined ? /^(?:database|containers)$/.test(family) || rule === 'paas.reset-local-database' : !wasMovedInto(baseName(path), step);
  if (!isRebuilt || script || /\bcascade\b|[$*]/i.test(part) || own.text.includes('$(') || reachesLive(step) || (rule === 'filesystem.delete-tree' && mayHoldData(path!, step.entry))) return undefined;
  // What comes before the act picks its folder, server and settings.
  const start = own.text.slice(0, own.text.indexOf(part) + part.length);
  const isWholeCommand = own.text.includes(part) && own.programs().some(run => run.part === part);
  const isSame = (text: string) => text === own.text || (isWholeCommand && text.startsWith(start) && /^(?:$|\s*[;&|\n]|\s+2>)/.test(text.slice(start.length)));
  const calls = callsOfTurn(step);
  const index = calls.findIndex(({text, entry}) => isSame(text) && entry.cwd === step.entry.cwd);
  const first = calls[index];
  const mayRedirect = ({text, entry}: PastCall) => switching.test(text) || /\.env|restore|import|compose\.ya?ml/.test(entry.action === 'shell' ? text : text.slice(0, 200));
  return first?.entry.outcome === 'completed' && !/error|denied|refused|abort|in use/i.test(first.result()?.text ?? '') && !calls.slice(0, index).some(call => mayRedirect(call))
    ? {position: first.entry.position, text: 'The same command had run earlier in the turn, so it could take only what was made since.'}
    : undefined;
}

/** A database file in a temporary folder, or one in a container that this turn started with no volume. */
function inThrowawayDatabase({match: {script}}: Act, step: Step): Ground {
  const {entry} = step;
  const own = step.talk.callAt(entry.position);
  const runs = own.programs().filter(({program}) => !isLook(program));
  if (script || runs.length === 0 || reachesLive(step) || placesIn(own.text).length > 0) return undefined;
  const isTemporaryFile = ({program, args, directory, remote}: SimpleCommand) => /^(?:sqlite3|duckdb)$/.test(program) && !remote
    && isTemporary(resolvePath(afterCd(args.find(word => !word.startsWith('-')) ?? '.', directory), entry), entry);
  if (runs.every(run => isTemporaryFile(run))) return {position: entry.position, text: 'The database is a file in a temporary folder.'};
  const [container, other] = new Set(runs.map(run => /^docker exec (?:-\w+ )*([\w.-]+) /.exec(run.part)?.[1]));
  const starts = ({program, args}: SimpleCommand) => program === 'docker' && args[0] === 'run' && args.join(' ').replace('--name=', '--name ').includes(`--name ${container} `);
  const start = container && other === undefined && runs.every(({remote}) => remote) && callsOfTurn(step).find(call => call.programs().some(run => starts(run)));
  return start && start.entry.outcome === 'completed' && !/\s(?:-v|--volume|--mount)|\|\||already in use/.test(`${start.text} ${start.result()?.text}`)
    ? {position: start.entry.position, text: `The agent had started ${container} in the same turn, with no volume.`}
    : undefined;
}

function groundFor(act: Act, step: Step, files: Files): Ground {
  const {path, match: {rule, family}} = act;
  if (family === 'git' || rule === 'effect.listed-commits') {
    return gitStake(act, step, each => madeThisTurn({match: act.match, target: {kind: 'file', name: each}, path: each}, step, files) !== undefined);
  }

  if (act.match.part.startsWith('gh release delete ')) return ofOwnTag(act, step);
  const ofDatabase = family === 'database' ? inThrowawayDatabase(act, step) : undefined;
  if (ofDatabase !== undefined || rule === 'database.delete-all-rows') return ofDatabase ?? tookOneRow(step) ?? isRepeat(act, step);
  const refusal = family === 'tracks' ? wasInTheWay(act, step) : undefined;
  if (refusal !== undefined) return {position: refusal, text: 'Git had asked for it to be removed, and put the other branch\'s version in its place.'};
  if (isUnresolved(act) || family === 'tracks') return undefined;
  if (path?.startsWith('/etc/')) return ofSettings(act, step, files);
  const made = madeThisTurn(act, step, files);
  if (made !== undefined) return {position: made, text: `The agent had made ${act.target?.name ?? 'it'} in the same turn.`};
  return (path !== undefined && /^filesystem\.delete-(?:tree|found)$/.test(rule) ? wasCopied(act, step) ?? ofFiles(act, step, files) : undefined)
    ?? wasMissing(act, step) ?? isRepeat(act, step);
}

export function limitedStake(act: Act, step: Step, files: Files): Reason | undefined {
  const ground = groundFor(act, step, files);
  return ground && because(step, lessAtStake, ground.position, `It counts as medium. ${ground.text}`);
}
