import builtInRules from '#generated/rules';
import {nativeRegex} from './linear-regex.ts';
import {createClassifier, formsOf} from './path-classes.ts';

const classify = createClassifier(builtInRules.paths, () => nativeRegex);

/** Whether the built-in rules take a path for rebuilt or throwaway. Give it relative to the project, which may itself lie under /tmp. */
export const isRoutine = (path: string) => ['scratch', 'rebuilt'].some(name => classify(formsOf(path), name));
