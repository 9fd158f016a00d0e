import type {Case, CaseRequest, Work} from './case.ts';

export declare function openCase(request: CaseRequest, work?: Work): Promise<Case>;
