// The `exec` tool takes JavaScript that calls `tools.exec_command({cmd})` and the other tools.
import {parse, type AnyNode, type CallExpression, type Program} from 'acorn';
import {ancestor, simple} from 'acorn-walk';
import type {Call, Dialect, FileChange} from '../../model/fact.ts';
import {dialectOf, interactiveDialect, isForeign} from '../../shell/dialects.ts';
import {isAnchored} from '../../util/paths.ts';
import {shellWord} from '../../util/text.ts';
import {patchChanges, patchInCommand} from './patch.ts';

const mostSteps = 10_000;
const mostCharacters = 50_000_000;

/** Text as far as a script writes it out. What it computes stands as a shell variable, and `exact` is then false. */
type WrittenText = {text: string; exact: boolean};

/** Reads the values that a script writes out literally or names with `const`. Nothing is evaluated. */
class Literals {
  readonly #constants = new Map<string, AnyNode>();
  // Constants can refer to each other in a circle, or double in size at each step.
  #steps = mostSteps;
  #characters = mostCharacters;

  constructor(program: Program) {
    const seen = new Set<string>();
    const rebound = new Set<string>();
    simple(program, {
      Pattern(node) {
        if (node.type === 'Identifier') (seen.has(node.name) ? rebound : seen).add(node.name);
      },
      VariableDeclarator: ({id, init}) => {
        if (id.type === 'Identifier' && init) this.#constants.set(id.name, init);
      },
    });
    for (const name of rebound) this.#constants.delete(name);
  }

  /** The last value that an object literal gives to `name`. */
  property(object: AnyNode | undefined, name: string) {
    const node = this.#follow(object);
    if (node?.type !== 'ObjectExpression') return undefined;
    return node.properties
      .filter(entry => entry.type === 'Property')
      .findLast(({key, computed}) =>
        key.type === 'Literal' ? key.value === name : !computed && key.type === 'Identifier' && key.name === name,
      )?.value;
  }

  /** Undefined when no part of it is written out. */
  textOf(value: AnyNode | undefined): WrittenText | undefined {
    const node = this.#follow(value);
    switch (node?.type) {
      case 'Literal': return this.#exact(String(node.value));
      case 'BinaryExpression': return node.operator === '+' ? this.#join([node.left, node.right]) : undefined;
      case 'TemplateLiteral':
        return this.#join(node.quasis.flatMap((quasi, index) => [quasi, ...node.expressions.slice(index, index + 1)]));
      case 'TemplateElement': return this.#exact(node.value.cooked ?? node.value.raw);
      case 'TaggedTemplateExpression': {
        const isRaw = node.tag.type === 'MemberExpression' && node.tag.property.type === 'Identifier' && node.tag.property.name === 'raw';
        return isRaw && node.quasi.expressions.length === 0 ? this.#exact(node.quasi.quasis[0]!.value.raw) : undefined;
      }

      default: return undefined;
    }
  }

  #exact(text: string) {
    this.#characters -= text.length;
    return this.#characters > 0 ? {text, exact: true} : undefined;
  }

  #join(nodes: AnyNode[]): WrittenText {
    const parts = nodes.map(node => this.textOf(node) ?? {text: `\${${node.type === 'Identifier' ? node.name : 'computed'}}`, exact: false});
    return {text: parts.map(({text}) => text).join(''), exact: parts.every(({exact}) => exact)};
  }

  #follow(value: AnyNode | undefined) {
    let node = value;
    for (let hops = 0; node?.type === 'Identifier'; hops++) {
      node = hops < 8 && this.#steps-- > 0 ? this.#constants.get(node.name) : undefined;
    }

    return node;
  }
}

type Step = {command: string; folder?: string; dialect?: Dialect; isExact?: boolean};
type ScriptReading = Pick<Call, 'command' | 'dialect' | 'cwd' | 'task' | 'notAnalysed' | 'doubt'> & {changes: FileChange[]};

const commandKeys = new Map([['exec_command', 'cmd'], ['shell_command', 'command'], ['write_stdin', 'chars']]);
const namesCommandTool = /\b(?:exec_command|shell_command)\b/;
const branches = /^(?:For|While|DoWhile|If|Switch|Conditional|Logical|Catch)|Function/;
const computed = 'The script computes a command or a patch, so what ran may differ from what is shown.';

/** Enter alone, or a control key such as Ctrl-C, types no command. */
export const typedText = (keys: string) => (/[^\0- ]/.test(keys) ? keys.replace(/\r\n?/g, '\n').trimEnd() : undefined);

export function readScript(script: string): ScriptReading {
  try {
    return readProgram(parse(script, {ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true}), script);
  } catch {
    return {command: namesCommandTool.test(script) ? asComment(script) : undefined, changes: [], notAnalysed: 'The script could not be parsed.'};
  }
}

function toolName({callee}: CallExpression) {
  if (callee.type !== 'MemberExpression' || callee.object.type !== 'Identifier' || callee.object.name !== 'tools') return undefined;
  if (callee.property.type === 'Literal') return String(callee.property.value);
  return !callee.computed && callee.property.type === 'Identifier' ? callee.property.name : undefined;
}

function readProgram(program: Program, script: string): ScriptReading {
  const literals = new Literals(program);
  const steps: Step[] = [];
  const reading: ScriptReading = {changes: []};
  let hasUnread = false;
  let calls = 0;

  function readCall(tool: string, argument: AnyNode | undefined) {
    if (tool === 'apply_patch') {
      const patch = literals.textOf(literals.property(argument, 'input') ?? argument);
      const changes = patchChanges(patch?.text ?? '');
      reading.changes.push(...(patch?.exact ? changes : changes.map(({path}) => ({path, type: 'other' as const}))));
      return patch?.exact;
    }

    const value = literals.property(argument, commandKeys.get(tool)!);
    const command = literals.textOf(value);
    if (tool === 'write_stdin') {
      const task = literals.textOf(literals.property(argument, 'session_id'));
      if (task?.exact) reading.task = task.text;
      if (!value || (command && !typedText(command.text))) return true;
      if (command) command.text = typedText(command.text)!;
    }

    const workdir = literals.property(argument, 'workdir');
    const folder = workdir && (literals.textOf(workdir) ?? {text: '${workdir}', exact: false});
    const dialect = interactiveDialect(command?.text) ?? dialectOf(literals.textOf(literals.property(argument, 'shell'))?.text);
    if (command) steps.push({command: command.text, folder: folder?.text, dialect, isExact: command.exact});
    else hasUnread = true;
    return command?.exact && folder?.exact !== false;
  }

  ancestor(program, {
    CallExpression(node, _state, ancestors) {
      const tool = toolName(node) ?? '';
      if (tool) calls++;
      if (tool !== 'apply_patch' && !commandKeys.has(tool)) return;
      if (!readCall(tool, node.arguments[0])) reading.notAnalysed = computed;
      if (ancestors.some(({type}) => branches.test(type))) {
        reading.notAnalysed ??= 'The script decides as it runs whether, and how often, to make a call.';
      }
    },
  });
  const isIndirect = hasUnread || usesToolsIndirectly(program);
  if (isIndirect) {
    reading.notAnalysed = computed;
    steps.push(...candidates(program, literals).filter(({command}) => !steps.some(step => step.command === command)));
  }

  if (calls > 1 || reading.notAnalysed) reading.doubt = 'has-steps';
  return isIndirect || steps.length > 0 ? withSteps(reading, steps, script) : reading;
}

function withSteps(reading: ScriptReading, steps: Step[], script: string) {
  // The paths of `tools.apply_patch` start from the turn's folder, wherever the commands run.
  const shared = reading.changes.some(({path}) => !isAnchored(path)) ? undefined : steps[0]?.folder;
  const sharesFolder = steps.every(({folder}) => folder === shared);
  if (sharesFolder) reading.cwd = shared;
  // The steps become one text, which is POSIX only if each of them is.
  const dialects = steps.map(({dialect}) => dialect);
  reading.dialect = dialects.find(dialect => isForeign(dialect)) ?? (dialects.includes(undefined) ? undefined : dialects[0]);
  for (const {command, folder, isExact} of steps) {
    if (isExact) reading.changes.push(...patchInCommand(command, sharesFolder ? undefined : folder));
  }

  const lines = steps.map(({command, folder}) => {
    // Each command has a shell of its own, so its folder must not carry over to the next.
    if (folder && !sharesFolder) return `(cd ${shellWord(folder)}\n${command}\n)`;
    return steps.length > 1 && /\b(?:cd|pushd)\b/.test(command) ? `(${command}\n)` : command;
  });
  reading.command = (reading.notAnalysed ? [...lines, asComment(script)] : lines).join('\n');
  return reading;
}

/** `const {exec_command} = tools`, `tools[name](…)` and the like: `tools` is named more often than it is plainly called. */
function usesToolsIndirectly(program: Program) {
  let unexplained = 0;
  simple(program, {
    Identifier({name}) {
      if (name === 'tools') unexplained++;
    },
    CallExpression(node) {
      if (toolName(node)) unexplained--;
    },
  });
  return unexplained > 0;
}

/** Where a call's command is a variable, it mostly comes from a list in the same script. */
function candidates(program: Program, literals: Literals) {
  const found: Step[] = [];
  const take = (node: AnyNode | null | undefined) => {
    const command = literals.textOf(node ?? undefined)?.text;
    if (command?.includes(' ')) found.push({command});
  };

  simple(program, {
    ArrayExpression: ({elements}) => elements.forEach(take),
    ObjectExpression: node => take(literals.property(node, 'cmd')),
  });
  return found;
}

/** The script itself, in a form that is shown with the commands and is not taken for one. */
const asComment = (script: string) => script.trim().replace(/^/gm, '# ');
