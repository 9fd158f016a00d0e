import knowledge from '#generated/programs';
import {indexPrograms, type Programs} from './programs.ts';

let programs: Programs | undefined;

/** The programs that the built-in rule files describe. */
export const knownPrograms = () => (programs ??= indexPrograms(knowledge));
