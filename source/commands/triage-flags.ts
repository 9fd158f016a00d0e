import {evidenceFlags} from './evidence-flags.ts';

export const triageFlags = {
  json: {help: 'Print everything as JSON'},
  failOn: {value: 'SEVERITY', help: 'Exit 1 if anything matches at or above low, medium, high or critical'},
  ...evidenceFlags,
} as const;
