/**
 * Who sealed what, where, when and how. Plain data, which a bundle keeps so that its narrative can be written again.
 * The timestamp is not here, since it may be added after the narrative is sealed.
 */
export type Custody = {
  bundleId: string;
  /** ISO 8601, by the sealing machine's clock. */
  sealedAt: string;
  examiner?: string;
  caseName?: string;
  /** The machine and account that sealed it. `platform` is such as `linux x64`, `timeZone` such as `Europe/Oslo`. */
  sealedOn: {host: string; user?: string; platform: string; timeZone: string};
  toolVersion: string;
  /** The arguments that the program was given. */
  options: string[];
  /** The length of the chain, and its last hash. */
  events: number;
  rootHash: string;
  rulesetSha256: string;
  keyFingerprint: string;
  /** `new`: made on the sealing machine for this bundle. `stored`: found there. `supplied`: given with `--key`. */
  keyOrigin: 'new' | 'stored' | 'supplied';
};
