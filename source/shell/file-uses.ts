import type {FileUse} from '../evidence/finding.ts';

export const fileUses = (_command: string): FileUse[] => [];
