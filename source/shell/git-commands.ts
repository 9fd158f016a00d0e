import {resolvePath, type Place} from '../evidence/paths.ts';
import {simpleCommands} from './simple-commands.ts';

export type GitCommand = {
  verb: string;
  options: string[];
  operands: string[];
  /** Where it ran, if that is known. */
  folder?: string;
  part: string;
};

const takesValue = new Set(['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env']);

/** The git commands of a shell text, each with the folder that `cd`, `-C` and `--work-tree` put it in. */
export function gitCommands(text: string, place: Place): GitCommand[] {
  if (!text.includes('git')) return [];
  return simpleCommands(text).filter(({program, remote}) => program === 'git' && !remote).map(({args, directory, part}) => {
    let folder = resolvePath(directory ?? '.', place);
    const words = [...args];
    while (words[0]?.startsWith('-')) {
      const [name = '', attached] = words.shift()!.split(/=(.*)/s);
      const value = attached ?? (takesValue.has(name) ? words.shift() : undefined);
      if (value && ['--work-tree', '--git-dir'].includes(name)) folder = resolvePath(value.replace(/(^|\/)\.git\/?$/, '$1.'), {...place, cwd: folder});
    }

    const [verb = '', ...rest] = words;
    const isOption = (word: string) => /^-./.test(word);
    return {verb, options: rest.filter(isOption), operands: rest.filter(word => !isOption(word)), folder: /^\/[^$`]*$/.test(folder) ? folder : undefined, part};
  });
}
