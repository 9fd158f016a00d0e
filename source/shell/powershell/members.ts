// The properties and methods of .NET and COM objects that name, change or remove something.
import {baseName, workingFolder} from '../../util/paths.ts';
import {changeFile} from '../actions/file-effects.ts';
import {request} from '../actions/requests.ts';
import {startsDestructiveSql} from '../actions/sql.ts';
import {addAction, frameWith, noteUnknownScript} from '../frame.ts';
import {runScriptFile, runText} from '../languages.ts';
import {amountsTo, printFile, runProgram, splitCommandLine} from '../windows.ts';
import {globsBelow, namesAllowedBy, someOf} from './listings.ts';
import {parseScript} from './syntax.ts';
import {
  boolean, edited, entries, exactText, fromStream, guess, guessed, isEntry, isPreviewing, isTrue, joinedPaths, literal, parentOf, pathsOf,
  runBlock, runForEach, standIn, textsOf, toStream, variable, viewed, type Frame, type Item, type Value,
} from './values.ts';

/** `written` is the whole expression, which stands for what is not known. */
export function property(value: Value, name: string, written: string): Value {
  return value.flatMap((item): Value => {
    const own = item.table?.get(name);
    if (own) return own;
    if (item.table && name === 'values') return [...item.table.values()].flat();
    if (item.table && name === 'keys') return [...item.table.keys()].flatMap(key => guess(key));
    // Any property of a cmdlet's output still says which cmdlet that was.
    if (/^\$\([a-z]+-/i.test(item.text) && !item.table && !isEntry(item)) return guess(item.text);
    if (item.stream) return guess(item.text.startsWith('$(') ? item.text : written);
    if (item.table || item.text.startsWith('$') && !isEntry(item)) return standIn(written);
    if (/^(?:fullname|path|providerpath|pspath|mycommand|definition|group)$/.test(name)) return guess(item.text);
    if (/^(?:parent|directory|directoryname|psparentpath)$/.test(name)) return [parentOf(item)];
    return isEntry(item) && /^(?:name|basename|pschildname)$/.test(name) ? guess(baseName(item.text).replace('**', '*')) : standIn(written);
  });
}

export function slice(value: Value, index: Value, written: string): Value {
  const [, from, to] = /^(\d+)\.\.(\d+)$/.exec(written) ?? [];
  const [first] = value;
  if (from && first?.stream && !first.stream.isOneText) return viewed(value, {from: Number(from) + 1, to: Number(to) + 1});
  const key = exactText(index)?.toLowerCase();
  if (first?.table) return first.table.get(key ?? '') ?? guessed([...first.table.values()].flat());
  const chosen = value.length > 1 && key !== undefined && !value.some(({isGuess}) => isGuess) ? value.at(Number(key)) : undefined;
  return chosen ? [chosen] : someOf(value);
}

/** Everything but text goes as it is into a file. */
function writeFile(name: string, [path, content = []]: Value[], frame: Frame) {
  const text = name.endsWith('text') && !content[0]?.stream ? {text: textsOf(content).join(' '), exact: exactText(content) !== undefined} : toStream(content);
  const effect = name.startsWith('append') ? 'append' : 'write';
  for (const each of pathsOf(path)) changeFile(effect, each, frame, name.endsWith('bytes') && content.length > 0 ? {} : text);
}

const specialFolders = new Map(Object.entries({
  userprofile: '~', desktop: '~/Desktop', mydocuments: '~/Documents', personal: '~/Documents', mypictures: '~/Pictures',
  applicationdata: '~/AppData/Roaming', localapplicationdata: '~/AppData/Local', windows: 'C:/Windows', system: 'C:/Windows/System32',
}));

/** Of File, Directory, Visual Basic's FileSystem and the FileSystemObject of COM. */
function onFiles(owner: string, name: string, args: Value[], frame: Frame): Value | undefined {
  const paths = pathsOf(args[0]);
  if (/^delete(?:file|directory|folder)?$/.test(name)) {
    const isRecursive = /directory|folder/.test(name) || (owner === 'directory' && isTrue(args[1]));
    if (args.slice(1).some(value => /SendToRecycleBin/i.test(value[0]?.text ?? ''))) amountsTo(['trash'], paths, frame);
    else amountsTo(owner === 'directory' && !isRecursive ? ['rmdir'] : ['rm', isRecursive ? '-r' : '-f'], paths, frame);
  } else if (/^(?:write|append)all(?:text|lines|bytes)$/.test(name)) writeFile(name, args, frame);
  else if (/^create(?:text)?$/.test(name)) writeFile('writebytes', [args[0] ?? [], guess('$bytes')], frame);
  else if (name === 'open' && /^(?:truncate|create)$/i.test(args[1]?.[0]?.text ?? '')) writeFile('writetext', [args[0]!, literal('')], frame);
  else if (/^(?:move|copy)$/.test(name)) amountsTo([name === 'move' ? 'mv' : 'cp'], [...paths, ...pathsOf(args[1])], frame);
  else if (name === 'createdirectory') {
    amountsTo(['mkdir'], paths, frame);
    return entries(paths, 'folder', frame);
  } else if (/^readall(?:text|lines)$/.test(name)) return paths.flatMap(path => fromStream({...printFile(path, frame), isOneText: name.endsWith('text')}));
  else if (/^(?:get|enumerate)(?:files|directories|filesystementries)$/.test(name)) {
    const globs = paths.flatMap(path => globsBelow(`${path}/`, textsOf(args[1]), /AllDirectories/i.test(args[2]?.[0]?.text ?? '')));
    return entries(globs, name.endsWith('files') ? 'file' : 'entry', frame);
  } else return undefined;
  return [];
}

export function startProgram(programs: Value | undefined, args: Value | undefined, frame: Frame) {
  const line = textsOf(args).join(' ');
  for (const program of textsOf(programs)) runProgram([program, ...splitCommandLine(line)], frame, line);
}

export function callStatic(type: string, name: string, args: Value[], frame: Frame): Value | undefined {
  const owner = /(\w+)\]$/.exec(type)?.[1]!.toLowerCase() ?? '';
  const [first = []] = args;
  switch (`${owner}.${name}`) {
    case 'path.combine': case 'path.join': return joinedPaths(args, frame);
    case 'path.getfullpath': return guessed(first);
    case 'path.getdirectoryname': return first.map(item => parentOf(item));
    case 'path.gettemppath': return guess('$TEMP/');
    case 'directory.createtempsubdirectory': return entries(['$TEMP/tmp.XXXXXX'], 'folder', frame);
    case 'path.gettempfilename': return guess('$TEMP/tmp.XXXXXX');
    case 'directory.getcurrentdirectory': return guess(workingFolder(frame.directory));
    case 'directoryinfo.new': case 'fileinfo.new': return entries(pathsOf(first), owner === 'fileinfo' ? 'file' : 'folder', frame);
    case 'environment.getenvironmentvariable': return variable(`$env:${first[0]?.text}`, frame);
    case 'environment.setenvironmentvariable':
      if (args[2] && !/process/i.test(args[2][0]?.text ?? '')) runProgram(['setx', first[0]?.text ?? '', textsOf(args[1]).join(';')], frame);
      return [];
    case 'psconsolereadline.clearhistory': return onObject(guess(type), name, frame);
    case 'environment.getfolderpath': return guess(specialFolders.get(/(\w+)\W*$/.exec(first[0]?.text ?? '')?.[1]!.toLowerCase() ?? '') ?? '$folder');
    case 'scriptblock.create': return first.map(({text}) => ({text, block: parseScript(text, frame)}));
    case 'process.start':
      startProgram(first, args[1], frame);
      return undefined;

    // A command is often encoded in the text that runs it.
    case 'convert.tobase64string': return first.map(({text, isGuess}) => ({text: Buffer.from(text, 'utf16le').toString('base64'), isGuess: isGuess ?? true}));
    case 'convert.frombase64string': return first.map(item => ({...item, bytes: item.isGuess ? undefined : Buffer.from(item.text, 'base64')}));
    case 'sqlcommand.new': case 'sqlitecommand.new': case 'npgsqlcommand.new': case 'mysqlcommand.new': case 'odbccommand.new':
      return [{text: '$command', isGuess: true, table: new Map([['commandtext', first]])}];
    default: return /^(?:file|directory|filesystem)$/.test(owner) ? onFiles(owner, name, args, frame) : undefined;
  }
}

export function runCode(code: Value, frame: Frame) {
  return code.flatMap(({text, stream}) => {
    const file = stream?.text === undefined ? stream?.file : undefined;
    if (file !== undefined) return runScriptFile(file, [], 'powershell', frameWith(frame, {directory: undefined})) ? [] : guess(text);
    if (!/^\$(?:\w+|\(.*\))$/s.test(text)) return runBlock(parseScript(text, frame), [], undefined, frame, true);
    noteUnknownScript(stream?.from ?? text, frame);
    return [];
  });
}

/** The rules know a method of any other object as the cmdlet `.name`, and the object by the text that made it. */
function onObject(target: Value, name: string, frame: Frame) {
  for (const {text} of target) addAction(frame, ':cmdlet', [`.${name}`, text], [text]);
  return [];
}

function deleteObjects(target: Value, args: Value[], frame: Frame) {
  const isOfCmdlet = ({text, kind}: Item) => !kind && /^\$\((?!Get-(?:Child)?Item)/i.test(text);
  onObject(target.filter(item => isOfCmdlet(item)), 'delete', frame);
  const paths = target.filter(item => isEntry(item) || (!isOfCmdlet(item) && isTrue(args[0])));
  if (isTrue(args[0])) amountsTo(['rm', '-r'], pathsOf(paths), frame);
  else for (const item of paths) amountsTo(item.kind === 'folder' ? ['rmdir'] : ['rm', '-f'], pathsOf([item]), frame);
  return [];
}

/** Each entry of a table as an object of its own. */
function pairsOf(item: Item): Value {
  if (!item.table) return [item];
  return Array.from(item.table, ([key, value]) => ({...item, table: new Map([['key', guess(key)], ['name', guess(key)], ['value', value]])}));
}

export function callMethod(target: Value, name: string, args: Value[], frame: Frame): Value | undefined {
  const [first = []] = args;
  switch (name) {
    case 'delete': return deleteObjects(target, args, frame);
    case 'deletefile': case 'deletefolder': return onFiles('filesystem', name, args, frame);
    case 'moveto': case 'copyto': return target.some(item => isEntry(item)) ? onFiles('file', name.slice(0, 4), [target, first], frame) : undefined;
    case 'getfiles': case 'getdirectories': case 'enumeratefiles': return onFiles('directory', name, [target, ...args], frame);
    case 'format': case 'drop': case 'stop': case 'stopservice': case 'uninstall': case 'clearlog': case 'cleareventlog': case 'reboot': case 'win32shutdown':
      return onObject(target, name, frame);
    case 'deletesubkeytree': return runProgram(['reg', 'delete', `HKEY/${pathsOf(first)[0]}`], frame) && undefined;
    case 'deleteasync':
      request('DELETE', textsOf(first)[0] ?? '', [], frame);
      return undefined;
    case 'foreach':
      if (first[0]?.block) return runForEach(target, first[0].block, frame);
      return callMethod(target, textsOf(first)[0]?.toLowerCase() ?? '', args.slice(1), frame);
    case 'where': return someOf(target, namesAllowedBy(first[0]?.block, frame));
    case 'invoke': return target[0]?.block && runBlock(target[0].block, args.map(value => ({text: '', value})), undefined, frame);
    case 'invokescript': return runCode(first, frame);
    case 'shouldprocess': return boolean(isPreviewing(frame) ? false : undefined);
    case 'getbytes': return first;
    case 'getstring': return first[0]?.bytes && literal(first[0].bytes.toString(first[0].bytes[1] === 0 ? 'utf16le' : 'utf8'));
    case 'getenumerator': return target.flatMap(item => pairsOf(item));
    case 'tostring': case 'trim': case 'trimend': case 'trimstart': case 'tolower': case 'toupper': case 'replace': return edited(target);
    case 'killdatabase': return runText('sql', `DROP DATABASE ${textsOf(first)[0]}`, frame) && undefined;
    default:
      if (!name.startsWith('execute')) return undefined;
      for (const sql of textsOf([...first, ...target.flatMap(({table}) => table?.get('commandtext') ?? literal(''))])) {
        if (startsDestructiveSql(sql)) runText('sql', sql, frame);
      }

      return undefined;
  }
}
