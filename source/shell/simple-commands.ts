import {parse} from 'unbash';

export type SimpleCommand = {program: string; args: string[]; directory?: string; part: string};

export const simpleCommands = (text: string): SimpleCommand[] => parse(text).commands
  .flatMap(({command}) => ('commands' in command ? command.commands : [command]))
  .flatMap(node => (node.type === 'Command' && node.name
    ? [{program: node.name.value, args: node.args.map(word => word.type === 'Word' ? word.value : word.text), part: text.slice(node.pos, node.end)}] : []));
