// Several files that were moved to one name.
import type {Files} from '../../files/files.ts';
import {commandAt, outputOf} from '../../files/log/call-records.ts';
import {isWorthKeeping} from '../../recover/worth-keeping.ts';
import {isForeign} from '../../shell/dialects.ts';
import {simpleCommands, type SimpleCommand} from '../../shell/trace.ts';
import {isGlob} from '../../util/globs.ts';
import {baseName, inDirectory, joinPath, resolvePath, type Path, type PathBase} from '../../util/paths.ts';
import {withoutOptions} from '../../util/text.ts';
import {effectMatch, fileTargets, isExposed, type Evidence, type Suspect} from './effect-rules.ts';

type Move = {from: Path; to: Path};
/** As the command found it. */
type Disk = {filesAt: (pattern: Path) => Path[]; isNoFolder: (path: Path) => boolean};

const hasExtension = (path: Path) => /.\.\w+$/.test(baseName(path));
const renaming = /^(?:renamed )?['‘]?(?<from>.+?)['’]? -> ['‘]?(?<to>.+?)['’]?$/;

/** As `mv -v` prints them. */
const printedMoves = (output: string, base: PathBase) => output.split('\n').flatMap((line): Move[] => {
  const {from, to} = (line.length < 1000 && renaming.exec(line)?.groups) || {};
  return from && to ? [{from: resolvePath(from, base), to: resolvePath(to, base)}] : [];
});

/** Given several files at once, `mv` itself refuses to put two under one name. `find -exec` and loops give it one at a time. */
function spelledMoves({args}: SimpleCommand, base: PathBase, {filesAt, isNoFolder}: Disk, isOneByOne: boolean): Move[] {
  const [destination, source, ...more] = withoutOptions(args).reverse();
  if (!source || !destination || more.length > 0 || `${source}${destination}`.includes('$') || isGlob(destination)) return [];
  const [named, to] = [resolvePath(source, base), resolvePath(destination, base)];
  const isFolder = destination.endsWith('/') || (!hasExtension(to) && !isNoFolder(to));
  const sources = isGlob(named) ? filesAt(named) : [named].filter(path => hasExtension(path));
  const moves = sources.map(from => ({from, to: isFolder ? joinPath(to, baseName(from)) : to}));
  return isOneByOne ? moves : [...new Map(moves.map(move => [move.to, move])).values()];
}

function replacedAmong(moves: readonly Move[]) {
  const arrived = new Map<Path, Path>();
  return moves.flatMap(({from, to}) => {
    const earlier = arrived.get(to);
    arrived.delete(from);
    arrived.set(to, from);
    return earlier && earlier !== from && earlier !== to ? earlier : [];
  });
}

export function suspectCollision({timeline, attachments, hostFiles}: Evidence, position: number): Suspect[] {
  const call = commandAt(timeline, position);
  if (call?.kind !== 'call' || call.outcome === 'rejected') return [];
  const all = simpleCommands(call.command, call.dialect);
  const commands = all.filter(({program, remote}) => program === 'mv' && !remote);
  if (commands.length === 0 || commands.some(({args}) => args.some(word => /^-\w*[nibt]|^--(?:backup|no-clobber|target)/.test(word)))) return [];
  const baseOf = ({directory}: SimpleCommand) => inDirectory(directory, call);
  const output = outputOf(timeline, attachments, call);
  const printed = printedMoves(output, baseOf(commands[0]!));
  // With any other step between them, the first file may have been used or put away before the second came.
  const isCertain = call.outcome === 'completed' && !/^mv: |^Move-Item ?:|Cannot move/m.test(output) && !/\|\||\bif\b|\[ /.test(call.command)
    && all.every(({program}) => /^(?:mv|mkdir|rmdir|cd|find|ls|echo|wc|(?:foreach|where)-object|join-path|set-location|write-\w+)$/.test(program))
    // Without -Force, PowerShell replaces no file.
    && (call.dialect !== 'powershell' || /\s-fo|\bcmd\b/i.test(call.command));
  if (printed.length === 0 && !isCertain) return [];
  const isOneByOne = isForeign(call.dialect) || /\b(?:for|while) |-exec\b[^+]*$|xargs +-[In]/.test(call.command);

  const confirm = (files: Files) => {
    const disk: Disk = {
      filesAt: pattern => files.filesAt(pattern, position),
      isNoFolder: path => hostFiles.diskOf(call.host).at(path)?.type === 'file' || (!call.command.includes('mkdir') && files.stateAt(path, position).exists === false),
    };
    const moves = printed.length > 0 ? printed : commands.flatMap(command => spelledMoves(command, baseOf(command), disk, isOneByOne));
    const lost = replacedAmong(moves).filter(path => isWorthKeeping(path, call.cwd) && isExposed(files, path, position));
    return effectMatch('collision', call.command, fileTargets(lost));
  };

  return [{event: call, reaches: [], confirm}];
}
