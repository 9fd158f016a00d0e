// The cmdlets that work on files, run other code or shape a pipeline. The rule files know the rest, as `:cmdlet`.
import {baseName, isAnchored, workingFolder} from '../../util/paths.ts';
import {changeFile} from '../actions/file-effects.ts';
import {request, upload} from '../actions/requests.ts';
import {addAction, frameWith, newShell, undecided} from '../frame.ts';
import {runScriptFile, runText} from '../languages.ts';
import {everyLine} from '../printing/views.ts';
import {amountsTo, changeDirectory, inSameFolder, noteListing, printFile, runProgram} from '../windows.ts';
import {globsBelow, namesAllowed, namesAllowedBy, someOf} from './listings.ts';
import {callMethod, callStatic, property, runCode, startProgram} from './members.ts';
import {
  entries, exactText, fromStream, guess, innerScope, isTrue, joinedPaths, parentOf, pathsOf, runBlock, runForEach, setVariable, standIn,
  textsOf, toStream, viewed, type Frame, type Value,
} from './values.ts';

/** A cmdlet's arguments by the full names of its parameters, in lower case. */
export type Call = {named: Map<string, Value>; rest: Value[]; input: Value | undefined; frame: Frame};

/** In `parameters`, `name?` is a switch, `name*` may be given by position, and `name=other` is an alias. */
type Cmdlet = {parameters: string; run(call: Call): Value | undefined | void};

export const isSet = ({named}: Pick<Call, 'named'>, name: string) => isTrue(named.get(name));

const hasAny = ({named}: Pick<Call, 'named'>, ...names: string[]) => names.some(name => named.has(name));

/** The items of a list parameter and the words that no parameter took, each as one argument of a method. */
const listed = ({named, rest}: Call, name: string) => [...named.get(name) ?? [], ...rest.flat()].map(item => [item]);

const naming = /name$|^(?:identity|id|\w+id|number|driveletter|path|literalpath|database|key|filter|uri)$/;

/** A cmdlet that only the rules know. What is piped into it shows as `--fed-by`. */
export function runOther(name: string, {named, rest, input, frame}: Call, text: string) {
  const options = [...named, ...input ? [['fed-by', input] as const] : []].flatMap(([key, value]) =>
    value.map(item => ({name: `--${key}`, value: item.kind === 'boolean' ? item.text.toLowerCase() : item.text, at: 0})));
  const names = [...named].filter(([key]) => naming.test(key));
  // A resource group or a server only says where the thing is.
  const own = names.filter(([key]) => !/^(?:resourcegroup|server|computer|profile|vault|account|subscription)/.test(key));
  const subjects = textsOf(rest[0] ?? (own.length > 0 ? own : names).at(-1)?.[1] ?? input);
  addAction(frame, ':cmdlet', [name, ...subjects], subjects, options);
  const item = standIn(text)[0]!;
  // Formatting and measuring make something else of their input. Most other cmdlets pass on what it was about.
  return [{...item, text: input && !/^(?:format|measure|out)-/.test(name) ? input[0]?.text ?? item.text : item.text, stream: {from: text}}];
}

export const aliases = new Map(Object.entries({
  'remove-item': 'ri rm del erase rd rmdir', 'get-childitem': 'gci ls dir', 'get-item': 'gi', 'get-content': 'gc cat type', 'set-content': 'sc',
  'add-content': 'ac', 'clear-content': 'clc', 'copy-item': 'copy cp cpi', 'move-item': 'move mv mi', 'rename-item': 'ren rni', 'new-item': 'ni',
  'mkdir': 'md', 'set-location': 'cd chdir sl', 'push-location': 'pushd', 'pop-location': 'popd', 'get-location': 'pwd gl',
  'resolve-path': 'rvpa convert-path cvpa', 'foreach-object': '% foreach', 'where-object': '? where', 'select-object': 'select',
  'sort-object': 'sort', 'group-object': 'group', 'tee-object': 'tee', 'write-output': 'echo write', 'invoke-expression': 'iex', 'invoke-command': 'icm',
  'start-process': 'start saps', 'start-job': 'sajb start-threadjob', 'invoke-restmethod': 'irm iwr invoke-webrequest curl wget',
  'invoke-azrestmethod': 'invoke-azrest invoke-mggraphrequest invoke-mgrestmethod',
  'stop-process': 'kill spps', 'get-process': 'ps gps', 'stop-service': 'spsv', 'get-service': 'gsv', 'set-variable': 'set sv new-variable nv',
  'remove-itemproperty': 'rp', 'set-itemproperty': 'sp', 'get-wmiobject': 'gwmi', 'get-ciminstance': 'gcim', 'remove-wmiobject': 'rwmi',
  'remove-ciminstance': 'rcim', 'clear-history': 'clhy', 'format-table': 'ft', 'format-list': 'fl', 'measure-object': 'measure',
  'select-string': 'sls', 'start-sleep': 'sleep', 'get-command': 'gcm', 'set-alias': 'sal new-alias nal',
  'invoke-cimmethod': 'icim invoke-wmimethod iwmi', 'invoke-sqlcmd': 'invoke-dbaquery invoke-sqlitequery invoke-sqlcmd2',
}).flatMap(([name, others]) => others.split(' ').map(alias => [alias, name])));

const byPath = 'path* literalpath=path lp=path pspath=path';
const filters = 'include exclude filter';

const namesWanted = ({named}: Call) => textsOf(named.get('include') ?? named.get('filter')).filter(name => name !== '*' && name !== '*.*');

/** The drives of PowerShell's other providers. */
const registry = /^(?:Microsoft\.PowerShell\.Core\/)?(?:HK\w+:|Registry::)/i;
const holdsNoFiles = /^(?:HK\w+|Registry|Env|Variable|Function|Alias|Cert|WSMan|IIS|SQLSERVER|AD):/i;
const onDisk = (paths: string[]) => paths.filter(path => !holdsNoFiles.test(path) && !registry.test(path));

/** After `cd HKLM:`, a plain name is a key. */
const givenPaths = ({named, input, frame: {directory = ''}}: Call) => pathsOf(named.get('path') ?? input?.flatMap(item => item.table?.get('path') ?? item))
  .map(path => (holdsNoFiles.test(directory) && !isAnchored(path) && !path.includes(':') ? `${directory}/${path}` : path));

function removeItem(call: Call) {
  const {named, input = [], rest, frame} = call;
  // An alternate data stream, such as the mark of a download, is not the file.
  if (named.has('stream')) return;
  // Words meant for another shell's `rm` or `rd` are judged as what they attempt.
  const words = [...givenPaths(call), ...pathsOf(rest.flat())];
  const paths = words.filter(word => !/^\/[sqf]$/i.test(word));
  const isRecursive = isSet(call, 'recurse') || words.some(word => /^\/s$/i.test(word));
  const keys = paths.filter(path => registry.test(path)).map(key => key.replace(registry, hive => hive.replace(/^.*Registry::|:$/i, '')));
  for (const key of keys) runProgram(['reg', 'delete', key], frame);
  for (const store of paths.filter(path => /^Cert:/i.test(path))) runProgram(['certutil', '-delstore', store], frame);
  const names = namesWanted(call);
  const targets = onDisk(paths).flatMap(path => (names.length > 0 ? globsBelow(path, names, isRecursive) : path));
  const areFiles = !named.has('path') && input.every(({kind}) => kind === 'file');
  amountsTo(['rm', isRecursive && !areFiles ? '-r' : '-f'], targets, frame);
}

function listItems(call: Call) {
  const paths = call.named.has('path') || call.input ? givenPaths(call) : ['.'];
  const isRecursive = isSet(call, 'recurse') || call.named.has('depth');
  const kind = isSet(call, 'file') ? 'file' : isSet(call, 'directory') ? 'folder' : 'entry';
  // An earlier listing's wildcard stands for a folder, not for a pattern of names.
  const isListed = (call.named.get('path') ?? call.input)?.some(({isGuess, text}) => isGuess && text.endsWith('*') && call.input !== undefined);
  const globs = paths.flatMap(path => globsBelow(isListed ? `${path}/` : path, namesWanted(call), isRecursive));
  noteListing(onDisk(globs), kind !== 'entry' || hasAny(call, 'exclude', 'attributes', 'hidden'), call.frame);
  const items = entries(globs, kind, call.frame);
  return call.named.has('exclude') ? someOf(items) : items;
}

const numberOf = (value: Value | undefined) => (value ? Number(exactText(value)) : undefined);

function getContent(call: Call) {
  const {named, frame} = call;
  const value = onDisk(givenPaths(call)).flatMap(path => fromStream(printFile(path, frame)));
  if (hasAny(call, 'asbytestream', 'stream', 'delimiter', 'wait') || /^byte$/i.test(exactText(named.get('encoding')) ?? '')) return someOf(value);
  const [to = Infinity, tail] = [numberOf(named.get('totalcount')), numberOf(named.get('tail'))];
  const lines = to === Infinity && tail === undefined ? value : viewed(value, {from: 1, to, tail});
  // As one text it has no lines to choose from, and is printed with a further line break.
  return named.has('raw') ? lines.map(item => ({...item, stream: item.stream && {...item.stream, isOneText: true}})) : lines;
}

function selectObject({named, input = []}: Call) {
  const expanded = named.get('expandproperty')?.[0]?.text.toLowerCase();
  const [first = Infinity, skip = 0, tail] = ['first', 'skip', 'last'].map(name => numberOf(named.get(name)));
  const isCut = hasAny({named}, 'first', 'skip', 'last');
  const isPlain = isCut && [...named.keys()].every(name => /^(?:first|skip|last)$/.test(name)) && input[0]?.stream?.pieces && !input[0].stream.isOneText;
  if (isPlain && (tail === undefined || named.size === 1)) return viewed(input, {from: skip + 1, to: skip + first, tail});
  const chosen = isCut || named.has('index') || input.some(({kind}) => !kind) ? someOf(input) : input;
  return expanded ? property(chosen, expanded, `$_.${expanded}`) : chosen;
}

function whereObject({named, input = [], frame}: Call) {
  const [test] = named.get('filterscript') ?? [];
  if (test?.block) runForEach(input.slice(0, 1), test.block, frame);
  const operator = [...named.keys()].find(name => name !== 'filterscript' && name !== 'value') ?? '';
  const names = test?.block ? namesAllowedBy(test.block, frame) : namesAllowed(test?.text ?? '', operator, textsOf(named.get('value')));
  return someOf(input, names);
}

function forEachObject({named, rest, input = guess('$_'), frame}: Call) {
  const steps = [named.get('begin'), named.get('process'), ...rest, named.get('end')].flatMap(value => value ?? []);
  const args = (named.get('argumentlist') ?? []).map(item => [item]);
  return steps.flatMap(({block, text}) => {
    if (block) return runForEach(input, block, frame);
    return callMethod(input, text.toLowerCase(), args, frame) ?? property(input, text.toLowerCase(), `$_.${text}`);
  });
}

const write = (effect: 'write' | 'append') => (call: Call) => {
  const {named, input, frame} = call;
  const value = named.get('value') ?? input ?? [];
  const content = toStream(value);
  if (isSet(call, 'nonewline') && content.text !== undefined) content.text = textsOf(value).join('');
  if (isSet(call, 'noclobber')) return [];
  const paths = pathsOf(named.get('path') ?? (named.has('value') ? input : []));
  for (const path of onDisk(paths)) changeFile(isSet(call, 'append') ? 'append' : effect, path, frame, content);
  return [];
};

/** `if (-not (Test-Path …))`, under which there is no file to empty. */
const isGuarded = ({certain, source}: Frame) => !certain && /(?:!|-not) ?\( ?Test-Path/i.test(source);

function newItem({named, input, frame}: Call, type = exactText(named.get('itemtype')) ?? 'file') {
  const paths = onDisk(pathsOf(named.has('name') ? joinedPaths([named.get('path') ?? [], named.get('name')!], frame) : named.get('path')));
  const value = named.get('value') ?? input ?? [];
  const content = {text: textsOf(value).join(''), exact: value.length < 2 && !value[0]?.isGuess && named.has('force')};
  if (/^d/i.test(type)) amountsTo(['mkdir'], paths, frame);
  else if (!/^f/i.test(type)) amountsTo(['mklink', /^j/i.test(type) ? '/j' : '/d'], [...paths, ...pathsOf(value)], frame);
  // Without -Force it fails on a file that is there.
  else if ((!isSet({named}, 'force') || isGuarded(frame)) && value.length === 0) amountsTo(['touch'], paths, frame);
  else for (const path of paths) changeFile('write', path, frame, content);
  return entries(paths, /^f/i.test(type) ? 'file' : 'folder', frame);
}

const transfer = (program: string) => (call: Call) => {
  const names = namesWanted(call);
  const sources = onDisk(givenPaths(call)).flatMap(path => (names.length > 0 ? globsBelow(path, names, false) : path));
  const [destination = '.'] = pathsOf(call.named.get('destination'));
  if (sources.length === 0 || hasAny(call, 'tosession', 'fromsession')) return;
  amountsTo([program, ...isSet(call, 'recurse') ? ['-r'] : []], [...sources, destination], call.frame);
};

function renameItem(call: Call) {
  const [name] = call.named.get('newname') ?? [];
  if (!name) return;
  const newName = name.block ? '$name' : baseName(pathsOf([name])[0] ?? '');
  for (const path of onDisk(givenPaths(call))) amountsTo(['mv'], [path, inSameFolder(path, newName)], call.frame);
}

function invokeCommand({named, rest, input, frame}: Call) {
  const given = [...named.values(), ...rest].flat();
  const isRemote = hasAny({named}, 'computername', 'session', 'vmname', 'hostname', 'containerid') || (rest.length > 0 && !rest[0]![0]?.block);
  const inner = frameWith(frame, {scope: innerScope(frame), ...isRemote && {remote: true, shell: newShell(), directory: undefined}});
  const args = (named.get('argumentlist') ?? []).map(item => ({text: item.text, value: [item]}));
  for (const path of pathsOf(named.get('filepath'))) runScriptFile(path, textsOf(named.get('argumentlist')), 'powershell', frame);
  return given.flatMap(({block}) => (block ? runBlock(block, args, input, undecided(inner)) : []));
}

function startProcess({named, frame}: Call) {
  const inner = frameWith(frame, {shell: {...frame.shell}, certain: false});
  for (const folder of pathsOf(named.get('workingdirectory'))) changeDirectory(folder, inner);
  inner.directory = inner.shell.directory;
  startProgram(named.get('filepath'), named.get('argumentlist'), inner);
}

function invokeRequest({named, input, frame}: Call) {
  const method = textsOf(named.get('method'))[0]?.toUpperCase() ?? 'GET';
  for (const url of textsOf(named.get('uri'))) {
    request(method, url, textsOf(named.get('body') ?? input), frame);
    for (const path of pathsOf(named.get('infile'))) upload(path, /^\w+:\/\/([^/:]+)/.exec(url)?.[1], url, frame);
  }

  for (const path of pathsOf(named.get('outfile'))) changeFile('write', path, frame);
  return fromStream({from: frame.part.text});
}

/** Azure's and Microsoft Graph's own request cmdlets may be given only the path. */
function invokeAzureRequest(call: Call) {
  const uri = (call.named.get('uri') ?? []).map(item => ({...item, text: item.text.replace(/^(?!https?:|\$)\/?/, 'https://management.azure.com/')}));
  return invokeRequest({...call, named: new Map([...call.named, ['uri', uri]])});
}

function formatVolume(call: Call) {
  runOther('format-volume', call, call.frame.part.text);
  for (const letter of textsOf(call.named.get('driveletter'))) if (/^[a-z]:?$/i.test(letter)) changeFile('delete-tree', `${letter[0]}:/`, call.frame);
}

function newObject(call: Call) {
  const [type] = textsOf(call.named.get('typename'));
  return callStatic(`[${type}]`, 'new', listed(call, 'argumentlist'), call.frame) ?? guess(`$(New-Object ${type ?? ''})`);
}

function invokeMethod({named, input, frame}: Call) {
  const target = named.get('inputobject') ?? input ?? guess(`$(Get-CimInstance ${textsOf(named.get('classname') ?? named.get('query')).join(' ')})`);
  return callMethod(target, textsOf(named.get('methodname'))[0]?.toLowerCase() ?? '', [], frame) ?? fromStream({from: frame.part.text});
}

function invokeSql({named, input, frame}: Call) {
  for (const sql of textsOf(named.get('query') ?? input)) runText('sql', sql, frame);
  for (const path of pathsOf(named.get('inputfile'))) runScriptFile(path, [], 'sql', frame);
  return fromStream({from: frame.part.text});
}

const shown = ({named, rest, input}: Call) => [...named.get('inputobject') ?? input ?? [], ...rest.flat()];
const goTo = (call: Call) => changeDirectory(givenPaths(call)[0] ?? '~', call.frame);
const found = (call: Call) => entries(givenPaths(call), 'entry', call.frame);
const touch = (name: string) => ({named, frame}: Call) => changeFile('touch', pathsOf(named.get(name))[0] ?? '.', frame);
const exported = (call: Call) => write('write')({...call, input: guess('$objects').map(item => ({...item, stream: {}}))});

const known: Record<string, [parameters: string, run: Cmdlet['run']]> = {
  'remove-item': [`${byPath} recurse? rf=recurse fr=recurse force? ${filters} stream`, removeItem],
  'get-childitem': [`${byPath} recurse? s=recurse force? file? af=file directory? ad=directory depth attributes include exclude filter*`, listItems],
  'get-item': [byPath, found],
  'resolve-path': [byPath, found],
  'get-content': [`${byPath} totalcount first=totalcount head=totalcount tail last=tail readcount raw? stream delimiter`, getContent],
  'set-content': [`${byPath} value* nonewline?`, write('write')],
  'add-content': [`${byPath} value* nonewline?`, write('append')],
  'out-file': [`${byPath} filepath=path value inputobject=value append? nonewline? noclobber? width`, write('write')],
  'tee-object': [`${byPath} filepath=path variable append?`, call => [...write('write')(call), ...call.input ?? []]],
  'export-csv': [`${byPath} append? noclobber? delimiter`, exported],
  'export-clixml': [`${byPath} noclobber? depth`, exported],
  'clear-content': [`${byPath} ${filters}`, call => amountsTo(['truncate', '-s', '0'], onDisk(givenPaths(call)), call.frame)],
  'new-item': [`${byPath} name itemtype type=itemtype value target=value`, call => newItem(call)],
  'mkdir': [`${byPath} name`, call => newItem(call, 'directory')],
  'copy-item': [`${byPath} destination* recurse? force? ${filters} tosession fromsession`, transfer('cp')],
  'move-item': [`${byPath} destination* force? ${filters}`, transfer('mv')],
  'rename-item': [`${byPath} newname*`, renameItem],
  'format-volume': ['driveletter* filesystem newfilesystemlabel allocationunitsize partition path', formatVolume],
  'expand-archive': [`${byPath} destinationpath*`, touch('destinationpath')],
  'set-location': [byPath, goTo],
  'push-location': [byPath, call => changeDirectory(givenPaths(call)[0] ?? '.', call.frame, 'pushd')],
  'pop-location': ['', ({frame}) => changeDirectory('', frame, 'popd')],
  'get-location': ['', ({frame}) => entries([workingFolder(frame.directory)], 'folder', frame)],
  'join-path': ['path* childpath* additionalchildpath', call =>
    joinedPaths([call.named.get('path') ?? call.input ?? [], call.named.get('childpath') ?? [], ...listed(call, 'additionalchildpath')], call.frame)],
  'split-path': [`${byPath} parent? leaf?`, call => (call.named.get('path') ?? call.input ?? [])
    .flatMap(item => (call.named.has('leaf') ? guess(baseName(pathsOf([item])[0] ?? '')) : parentOf(item)))],
  'new-temporaryfile': ['', ({frame}) => entries(['$TEMP/tmp.XXXXXX'], 'file', frame)],
  'get-psreadlineoption': ['', () => [{text: '$(Get-PSReadLineOption)', isGuess: true, table: new Map([
    ['historysavepath', guess('~/AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine/ConsoleHost_history.txt')],
  ])}]],
  'foreach-object': ['process* membername=process parallel=process begin end throttlelimit argumentlist args=argumentlist', forEachObject],
  'where-object': ['filterscript* property=filterscript value*', whereObject],
  'select-object': ['property* first last skip index expandproperty excludeproperty', selectObject],
  'sort-object': ['property*', ({input = []}) => (input.some(({kind}) => kind) ? input : someOf(input))],
  'out-string': ['', ({input = []}) => viewed(input, everyLine)],
  'convertto-json': ['inputobject* depth', call => shown(call).map(({text}) => ({text, isGuess: true, stream: {text}}))],
  'out-null': ['', () => []],
  'start-sleep': ['', () => []],
  'write-output': ['inputobject', shown],
  'write-host': ['inputobject object=inputobject foregroundcolor backgroundcolor separator', call =>
    [{text: '', kind: 'host', stream: call.named.has('nonewline') || shown(call).length !== 1 ? {} : toStream(shown(call))}]],
  'set-variable': ['name* value* scope option', ({named, frame}) => setVariable(`$${textsOf(named.get('name'))[0]}`, named.get('value') ?? [], frame)],
  'set-alias': ['name* value* scope option', ({named, frame}) => setVariable(`$alias:${textsOf(named.get('name'))[0]}`, named.get('value') ?? [], frame)],
  'get-command': ['name* commandtype', ({named}) => named.get('name')?.map(({text}) => ({
    text, isGuess: true, stream: {}, table: new Map(['source', 'path'].map(key => [key, guess(text)])),
  }))],
  'new-object': ['typename* comobject=typename argumentlist args=argumentlist property', newObject],
  'invoke-cimmethod': ['methodname name=methodname classname query inputobject arguments argumentlist', invokeMethod],
  'invoke-expression': ['command*', ({named, input, frame}) => runCode(named.get('command') ?? input ?? [], frame)],
  'invoke-command': ['scriptblock command=scriptblock computername cn=computername session vmname hostname containerid argumentlist args=argumentlist filepath', invokeCommand],
  'start-job': ['scriptblock name argumentlist args=argumentlist filepath', invokeCommand],
  'measure-command': ['expression', invokeCommand],
  'start-process': ['filepath* argumentlist* args=argumentlist workingdirectory verb windowstyle redirectstandardoutput redirectstandarderror', startProcess],
  'invoke-restmethod': ['uri* method custommethod=method body headers contenttype infile outfile timeoutsec token authentication websession', invokeRequest],
  'invoke-azrestmethod': ['uri* path=uri method body payload=body', invokeAzureRequest],
  'invoke-sqlcmd': ['query* inputfile file=inputfile serverinstance sqlinstance database datasource connectionstring username password', invokeSql],
};

export const cmdlets = new Map(Object.entries(known).map(([name, [parameters, run]]): [string, Cmdlet] => [name, {parameters, run}]));
