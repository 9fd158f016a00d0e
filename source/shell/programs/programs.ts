// Finds what the rule files say of a program, by the name that it was called by.
import {once} from '../../util/once.ts';
import {indexLibrary} from '../code/library.ts';
import type {LibraryCall, Program} from './schema.ts';

export type ProgramDefinitions = {programs: Program[]; calls: LibraryCall[]};

export type Programs = {find(name: string): Program | undefined; library(): ReturnType<typeof indexLibrary>};

/** Later entries for a name replace earlier ones. A name that ends in `*` also stands for `name3.12`, `name.ext4` and `name.sh`. */
export function indexPrograms({programs, calls}: ProgramDefinitions, codeGlobs = (): string[] => []): Programs {
  const exact = new Map<string, Program>();
  const stems = new Map<string, Program>();
  for (const program of programs) {
    for (const name of program.names) {
      if (name.endsWith('*')) stems.set(name.slice(0, -1), program);
      exact.set(name.endsWith('*') ? name.slice(0, -1) : name, program);
    }
  }

  return {
    library: once(() => indexLibrary(calls, codeGlobs())),
    find(name) {
      const program = exact.get(name);
      const end = program ? -1 : name.search(/[\d.@:]/);
      if (end <= 0) return program;
      // `prisma@5` and `git.exe` are any program's names; `python3.12` and `gcc-13` only those of a stem.
      const tag = name.search(/[@:]|\.exe$/);
      return (tag > 0 ? exact.get(name.slice(0, tag)) : undefined) ?? stems.get(name.slice(0, name[end - 1] === '-' ? end - 1 : end));
    },
  };
}

export const mainName = (program: Program) => program.names[0]!.replace('*', '');
