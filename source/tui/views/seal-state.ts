import type {Material} from '../material.ts';
import {span, type Span} from '../text/line.ts';

/** The header's last words. "Intact" says nothing of who signed: the chain view does. */
export function sealState({evidence, verifications, sealed, notesUnsealed}: Material): Span | undefined {
  if (!evidence) return undefined;
  if (verifications.some(({report, checks}) => report?.ok === false || checks.some(({status}) => status === 'FAIL'))) return span('verification FAILED', 'alarm');
  if (sealed.length === 0 && evidence.whole.bundles.length === 0) return span('not sealed', 'warning');
  if (notesUnsealed) return span('notes not sealed', 'warning');
  if (sealed.length > 0) return sealed.some(({events}) => events >= evidence.whole.counts.events) ? span('sealed', 'good') : span('partly sealed', 'warning');
  if (verifications.length === 0 || verifications.some(({report}) => !report)) return span('sealed, checking…', 'faint');
  return span('sealed, intact', 'good');
}
