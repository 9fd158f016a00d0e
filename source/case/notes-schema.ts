import * as v from 'valibot';

const text = v.string();

/** The examiner's notes, in a bundle or in the file of `--notes`. */
export const notesSchema = v.array(v.object({
  event: text, type: v.picklist(['mark', 'note', 'confirmed', 'dismissed']), text, madeAt: text, examiner: v.optional(text),
}));

export const readNotes = (list: unknown[]) => v.safeParse(notesSchema, list);
