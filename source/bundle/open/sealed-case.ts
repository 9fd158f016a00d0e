// What a bundle of ours holds besides its events and sources. seal/ writes these files, and extension.ts reads them.
import type {InferredGap, Match} from '../../model/finding.ts';
import type {AgentSettings, Scope, Searched, SourceLabel} from '../../model/source.ts';
import type {HostFacts} from '../../sources/host-facts.ts';
import type {PlacedSecret} from './secret-places.ts';

export type SealedSource = SourceLabel & {
  /** Its copy in the bundle, whose size and hash follow. */
  file: string;
  bytes: number;
  sha256: string;
  /** The source went on past the bytes that were copied. */
  grewWhileRead: boolean;
  /** It was still being rewritten on the last try, so the copy is not what was analysed. */
  changedWhileSealed?: true;
};

/** case.json */
export type CaseRecord = {
  /** Absent if the sources are from several. */
  host?: string;
  scope: Scope;
  /** The ids of the bundles that were among the evidence. */
  sealedFrom: string[];
  sources: SealedSource[];
  searched: Searched[];
  settings: AgentSettings[];
  /** What was found missing when the evidence was collected, which the sources alone do not show. */
  gaps: InferredGap[];
  /** The secrets that the sources hold without showing that they are secrets. Release 0.1.0 did not write this. */
  secrets: PlacedSecret[];
  /** The blobs and the host's files are in `artifacts/`. */
  hostFacts: Omit<HostFacts, 'blobs' | 'files'> & {custody: unknown};
};

/** An entry of the `matches` list in findings.json: every event that matched a rule, at any severity. */
export type SealedMatches = {event: string; matches: readonly Match[]};

export const artifactPaths = {
  diffs: 'artifacts/changes.diff',
  gitObjects: 'artifacts/git-objects.json',
  gitBundles: 'artifacts/lost-commits.json',
  hostFiles: 'artifacts/host-files.json',
} as const;
