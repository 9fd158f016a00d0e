// What is learnt from the host and stands in no source. A bundle keeps it, so that it gives the same answers away from that host.
//
// To add a topic: name it here, give its shape in bundle/open/shapes.ts and its narrowing in bundle/seal/narrowed-case.ts
// (the compiler demands both), and return it from the stage that learns it.
import type {GitFacts} from '../git/facts.ts';
import type {HostFileFacts} from '../host/facts.ts';
import {isFields} from '../util/json-values.ts';

/** Plain data. A stage is given what is known so far, asks the host only for the rest, and returns a new value. */
export type HostFacts = {
  git?: GitFacts;
  /** The content of committed files, in base64, by git's id. */
  blobs?: Record<string, string>;
  /** What the disk holds now, and the copies that editors, the trash and processes hold. */
  files?: HostFileFacts;
};

function merged(first: unknown, second: unknown): unknown {
  if (!isFields(first) || !isFields(second)) return first ?? second;
  return {...first, ...Object.fromEntries(Object.entries(second).map(([key, value]) => [key, merged(first[key], value)]))};
}

/** Each topic is records whose keys hold their repository or event, so several bundles' add up. */
export const mergeHostFacts = (all: readonly HostFacts[]) => all.reduce((sum, facts) => merged(sum, facts) as HostFacts, {});
