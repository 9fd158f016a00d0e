import {builtInDefinitions, jsonModule, loadReader} from '../rule-files.js';

const escaped = text => text.replace(/[.+?^${}()|[\]\\]/g, '\\$&');

/** One alternative of a pattern's token. A short option may stand in a bundle, and a long one may be cut short. */
function signOfWord(word) {
  const [name] = word.split('=');
  if (/^-\w$/.test(name)) return String.raw`\s-\w*${name[1]}`;
  if (name.startsWith('-')) return `[-/]${escaped(name.replace(/^-+/, '').slice(0, 2).split('*')[0])}`;
  const [start, ...rest] = name.split('*');
  return rest.length === 0 ? String.raw`\b${escaped(name)}\b` : escaped(start || rest.join(''));
}

/** Whatever fits a pattern holds a sign of each token that it asks for. */
const signsOfPattern = (pattern = '') => pattern.split(/\s+/).filter(token => /^[^!@$]/.test(token))
  .map(token => token.split('|').map(word => signOfWord(word)).join('|'));

/** An interpreter that is given a file, a text or a pipe. With -m it runs a program, which has signs of its own. */
const signOfCode = name => String.raw`\b${name}[\d.]*(?:\s+-[^m\s]\S*){0,9}(?:\s+[^-\s;&|]|\s+-\w*[ce]\S)|\|[^|;&]{0,40}\b${name}`;

const runsCode = ({script, language = ''}) => script !== undefined || /^(?:python|javascript|ruby|php)$/.test(language);

/** By program, lists of expressions. A text in which it may destroy a file fits all of one list, as far as the rule files know. */
export default async function signs() {
  const [{programs, rules}, {splitMatch, destructiveVerb}] = await Promise.all([builtInDefinitions(), loadReader()]);
  const bare = name => name.replace('*', '');
  const named = name => programs.find(({names}) => names.some(each => bare(each) === name));
  const lines = rules.filter(({target}) => target === 'file' || target === 'folder').flatMap(({match}) => match.map(line => splitMatch(line)));

  function signsOf(program, name) {
    const {changes = [], runs = [], means} = program;
    if (means) return named(means[0]) && signsOf(named(means[0]), name).length > 0 ? [[]] : [];
    return [
      ...changes.filter(({effect}) => !/^(?:append|permit-tree)$/.test(effect))
        .map(({when, options, operands, otherwise}) => [...signsOfPattern(when), ...signsOfPattern(operands ?? otherwise ? '' : options.join('|'))]),
      ...lines.filter(({names}) => names.some(each => named(each) === program)).map(({rest}) => signsOfPattern(rest)),
      ...runs.some(entry => runsCode(entry)) ? [[signOfCode(escaped(name))]] : [],
      ...runs.some(({language}) => language === 'make') ? [[]] : [],
    ];
  }

  const all = programs.flatMap(program => program.names.map(name => [bare(name), signsOf(program, bare(name))]));
  return jsonModule({
    programs: Object.fromEntries(all.filter(([, found]) => found.length > 0)),
    packageRunners: programs.filter(({runs}) => runs?.some(({language}) => language === 'package-script')).flatMap(({names}) => names),
    verbs: destructiveVerb.source,
  });
}
