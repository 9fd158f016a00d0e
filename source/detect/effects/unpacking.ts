// Programs that lay a whole tree over a folder: recursive copies, archives and scaffolders. Their words do not name what they replace.
import type {Files} from '../../files/files.ts';
import {outputOf, type CommandEvent} from '../../files/log/call-records.ts';
import {stateNow} from '../../files/now.ts';
import type {EventOf} from '../../model/event.ts';
import {windowOf} from '../../recover/losses.ts';
import {simpleCommands, type SimpleCommand} from '../../shell/trace.ts';
import {globBase, isGlob} from '../../util/globs.ts';
import {take} from '../../util/lists.ts';
import {baseName, inDirectory, inFolder, isWithin, joinPath, relativeTo, resolvePath, type Path} from '../../util/paths.ts';
import type {Evidence} from './effect-rules.ts';
import {keyPrompt, scaffolding} from './signs.ts';

type Call = EventOf<'call'> & CommandEvent;

/** `from` is the folder or pattern that is copied. `isBlind` says that it was told to replace whatever is there. */
export type Unpacking = {part: string; into: Path; from?: Path; isBlind: boolean; names: () => Path[]};

const mostNames = 2000;
const clockSlack = 2000;
const callsLookedBack = 10;
const listedName = /^(?:x )?(?<name>[^\s:][^:]*[^\s/:])$/;
const extractedName = /^ *(?:inflating|extracting): (?<name>.*\S)/;
const copiedName = / -> ['‘]?(?<name>.+?)['’]?$/;
const announcedName = /^\W*(?:force|(?:[Oo]verwr(?:ite|iting|itten|ote)|OVERWRITE):?) +['"`]?(?<name>[^\s'"`]+)['"`]?$/;

const namesIn = (output: string, line: RegExp, base: ReturnType<typeof inFolder>) => output.split(/\r?\n/, mostNames)
  .flatMap(text => (text.length < 500 && line.exec(text)?.groups?.['name']) || []).map(name => resolvePath(name, base));

const has = (args: readonly string[], option: RegExp) => args.some(word => option.test(word));
const valueAfter = (args: readonly string[], option: RegExp) => args.find((_, index) => option.test(args[index - 1] ?? ''));

/** What an earlier `tar t` or `unzip -l` printed of an archive, as bare names. */
function earlierListing({timeline, attachments}: Evidence, call: Call, archive: string) {
  for (const position of take(timeline.walk(call.position, -1, ['call']), callsLookedBack)) {
    const earlier = timeline.event(position);
    if (earlier.kind === 'call' && earlier.command?.includes(archive) && /\btar +-?\w*t|\bunzip +-l/.test(earlier.command)) {
      return outputOf(timeline, attachments, earlier).replace(/^.{0,100}? \d\d:\d\d +/gm, '');
    }
  }

  return '';
}

function unpackingsBy(evidence: Evidence, call: Call, {program, args, directory, part}: SimpleCommand): Unpacking[] {
  const base = inDirectory(directory, call);
  const output = () => outputOf(evidence.timeline, evidence.attachments, call);
  const operands = args.filter((word, index) => !word.startsWith('-') && !/^(?:-e|--(?:ex|in)clude|--template|-t)$/.test(args[index - 1] ?? ''));

  function extracting(folder: string | undefined, line: RegExp, isNamedInFull: boolean) {
    const into = resolvePath(folder ?? '.', base);
    const archive = operands.find(word => /\.(?:zip|tar|t?gz|t?bz2?|t?xz|zst)$/.test(word));
    const names = () => [
      ...namesIn(output(), line, isNamedInFull ? base : inFolder(into, call)),
      ...archive ? namesIn(earlierListing(evidence, call, archive), listedName, inFolder(into, call)) : [],
    ];
    return [{part, into, names, isBlind: program === 'unzip' || has(args, /backup|snapshot|^--overwrite$|^--strip/) || /\bgit archive\b/.test(call.command)}];
  }

  if (/^(?:g|bsd)?tar$/.test(program)) {
    const isExtracting = /^[a-z]*x/.test(args[0] ?? '') || has(args, /^-[a-z]*x|^--extract$/);
    const isCareful = has(args, /^-[a-z]*[kO]|^--(?:keep-|skip-old|to-stdout)/);
    return isExtracting && !isCareful ? extracting(valueAfter(args, /^(?:-C|--directory)$/), listedName, false) : [];
  }

  if (program === 'unzip') return has(args, /^-[a-z]*o/) ? extracting(valueAfter(args, /^-d$/), extractedName, true) : [];
  if (program === 'cp' || program === 'rsync') {
    const destination = operands.at(-1) ?? '';
    const isCareful = has(args, /^-[a-zA-Z]*[nibu]|^--(?:no-clobber|dry-run|ignore-existing|backup|update)/);
    if (isCareful || destination.includes(':') || !has(args, /^-[a-zA-Z]*[rRa]|^--(?:recursive|archive)$/)) return [];
    return operands.slice(0, -1).map(source => {
      const isContent = program === 'rsync' ? /\/\.?$|\*$/.test(source) : /\/\.$|\*$/.test(source) || has(args, /^-[a-zA-Z]*T/);
      const folder = resolvePath(destination, base);
      const names = () => (program === 'cp' ? namesIn(output(), copiedName, base) : namesIn(output(), listedName, inFolder(folder, call)));
      return {part, into: isContent ? folder : joinPath(folder, baseName(source)), from: resolvePath(source, base), isBlind: true, names};
    });
  }

  if (!scaffolding.test(part) || /^(?:git|gh|kubectl|oc|docker|podman|helm)$/.test(program)) return [];
  const isBlind = operands.includes('.') || operands.includes('./');
  return [{part, into: resolvePath('.', base), isBlind, names: () => namesIn(output(), announcedName, base)}];
}

export function unpackingsOf(evidence: Evidence, call: Call): Unpacking[] {
  const own = simpleCommands(call.command, call.dialect).filter(({remote}) => !remote).flatMap(command => unpackingsBy(evidence, call, command));
  return own.filter(({into}) => !into.includes('$'));
}

/** The files that any program says it wrote over. */
export function announcedBy({timeline, attachments}: Evidence, call: Call) {
  const output = outputOf(timeline, attachments, call);
  // Told not to, `ssh-keygen` fails.
  const key = call.outcome === 'completed' && !/\|\||;|\bcd /.test(call.command) ? keyPrompt.exec(output)?.[1] : undefined;
  return [...namesIn(output, announcedName, call), ...key ? [key, `${key}.pub`].map(name => resolvePath(name, call)) : []];
}

/**
 * The files in its way that the disk shows it replaced: they were last written while it ran,
 * or they bear a time from before they were last seen with other content, as an archive's files do.
 */
export function replacedOnDisk({timeline, history, hostFiles}: Evidence, files: Files, paths: readonly Path[], call: EventOf<'call'>) {
  const disk = hostFiles.diskOf(call.host);
  const {from, to} = windowOf(timeline, call) ?? {};
  return paths.slice(0, mostNames).filter(path => {
    const entry = disk.at(path);
    if (entry?.type !== 'file' || entry.modified === undefined || from === undefined || to === undefined || entry.modified > to) return false;
    const state = history.at(path, call.position);
    const observed = files.observed(path, call.position).filter(each => each.path === path);
    // What a later step wrote, or moved there, may bear an early time too.
    if (observed.some(({says, moment}) => moment > call.position + 0.5 && /^(?:changed|made|absent|moved)$/.test(says))) return false;
    const measured = observed.findLast(({says, moment, size}) => moment < call.position && (size !== undefined || says === 'changed'));
    const now = state.grade === 'whole' ? stateNow(disk, state) : undefined;
    if (entry.modified >= from) return now !== 'same';
    const isOlder = (time = 0) => entry.modified! + clockSlack < time;
    if (now === 'changed') return !state.caveat && isOlder(state.time);
    return !now && measured?.size !== undefined && measured.size !== entry.size && isOlder(timeline.entry(Math.round(measured.moment)).time);
  });
}

/** The files that it is known to have written. */
export function writtenBy({into, from, names}: Unpacking, files: Files, position: number) {
  const root = from && (isGlob(from) ? globBase(from) : from);
  const copied = from ? files.filesAt(from, position).map(path => joinPath(into, relativeTo(path, root) ?? '')) : [];
  return [...names(), ...copied].filter(path => path !== into && isWithin(path, into));
}
