import {maskedFor, type MaskedCase} from '../case/masked-case.ts';
import type {Note} from '../model/finding.ts';
import {isInScope} from './context.ts';

/** The notes that are on events in scope, masked. */
export const maskedNotes = (opened: MaskedCase, notes: readonly Note[]): Note[] => maskedFor(opened, notes)
  .filter(({event}) => isInScope(opened, event))
  .map(({event, type, text, madeAt, examiner}) => ({event, type, text, madeAt, examiner}));

/** The same, with those of the bundles among the evidence. */
export async function notesInScope(opened: MaskedCase, given: readonly Note[]) {
  const lists = [...opened.bundles.map(({notes}) => notes), given].filter(list => list.length > 0);
  return lists.length === 0 ? [] : maskedNotes(opened, (await import('../case/notes-file.ts')).mergeNotes(...lists));
}

export const noteWords = ({type, examiner, text}: Note) => `${type}${examiner ? ` by ${examiner}` : ''}${text ? `: ${text}` : ''}`;
