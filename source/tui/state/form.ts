import {edit, type Edit, type Editor} from './editor.ts';
import {clamp} from './list.ts';

const formFields = ['out', 'examiner', 'caseName', 'timestamp'] as const;

/** The answers that sealing asks for. */
export type Form = {focus: (typeof formFields)[number]; out: Editor; examiner: Editor; caseName: Editor; offline: boolean};

export const moveFocus = (form: Form, by: number): Form =>
  ({...form, focus: formFields[clamp(formFields.indexOf(form.focus) + by, 0, formFields.length - 1)]!});

export const editForm = (form: Form, change: Edit): Form =>
  (form.focus === 'timestamp' ? form : {...form, [form.focus]: edit(form[form.focus], change)});
