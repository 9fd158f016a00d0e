import type {EventId} from '../evidence/event.ts';
import type {Call, Capture, FileCopy, Typed} from '../evidence/fact.ts';
import type {Match, Verdict} from '../evidence/finding.ts';
import {simpleCommands} from '../shell/simple-commands.ts';
import type {Ruleset} from './ruleset.ts';

export type Surroundings = {cwd?: string; readFile?(path: string): {text: string; events: EventId[]} | undefined};

export type Judge = {
  fact(fact: Call | Typed | Capture, surroundings?: Surroundings): Verdict;
  overwrite(copy: FileCopy): Match | undefined;
};

export const createJudge = (_ruleset: Ruleset): Judge => ({
  fact: ({command = ''}) => ({
    files: [],
    matches: simpleCommands(command).filter(({program, args}) => program === 'terraform' && args[0] === 'destroy').map(({part}) => ({
      rule: 'iac.destroy', family: 'iac', title: 'Destroys infrastructure', severity: 'critical', loses: 'Every resource in the state.', part, targets: [],
    })),
  }),
  overwrite: () => undefined,
});
