import {verifySealed} from '../bundle/open/open-bundle.ts';
import {derive, type MaskedCase} from '../case/masked-case.ts';
import {oncePerKey} from '../util/once.ts';
import {cautionsOf} from '../verify/report.ts';

/** What checking a bundle among the evidence came to. */
export type BundleCheck = {
  path: string;
  bundleId: string;
  rootHash?: string;
  /** It is a disclosure: some events of a bundle. */
  isExcerpt: boolean;
  ok: boolean;
  verdict: string;
  /** What must be said beside a pass. */
  cautions: string[];
  answers: {intact: string; signer: string; time: string};
};

/** A damaged bundle still opens, so whatever is printed from it must say so. A command may ask twice, and verifies once. */
export const checkBundles = oncePerKey(async (opened: MaskedCase) => {
  const checks: BundleCheck[] = [];
  for (const bundle of opened.bundles) {
    const report = await derive(opened, async ({request: {tsaRoots}}, sealed) =>
      verifySealed(sealed, {tsaRoots, allowUntrustedAuthority: true}), bundle);
    const {ok, verdict, answers} = report;
    const isExcerpt = report.format === 'depose-disclosure';
    checks.push({path: bundle.path, bundleId: bundle.bundleId, rootHash: report.bundle?.rootHash, isExcerpt, ok, verdict, cautions: cautionsOf(report), answers});
  }

  return checks;
}, 1);
