import {instantOf, parseObject, shortKey} from '../json-values.ts';
import {ownHash} from './canonical.ts';
import {signerOf} from './signature.ts';
import type {Precondition} from './types.ts';

/** A person's signed note that a safety check passed, or why it does not hold. Its `check` is text, and is never run. */
export function readPrecondition(text: string, pins: readonly string[]): Precondition | string {
  const record = parseObject(text);
  if (!record) return 'ERR_PRECONDITION_MALFORMED: not a JSON object';
  const {v, kind, scope, check = null, check_exit_code: exitCode, manual_reason: manualReason = null, created, expires} = record;
  const hash = ownHash(record, text, 'precondition_hash');
  if (!hash || hash !== record['precondition_hash']) return 'ERR_PRECONDITION_MODIFIED: it is not what was hashed';
  const {key: signer, code} = signerOf(record['signature'], hash);
  if (!signer || signer !== record['signer']) return `ERR_PRECONDITION_SIGNATURE: ${code ?? 'signer is not the key that signed'}`;
  if (v !== 'perathos.precondition/v1' || kind !== 'safety-check' || typeof scope !== 'string') {
    return 'ERR_PRECONDITION_MALFORMED: not a perathos.precondition/v1 safety-check with a scope';
  }

  const checked = typeof check === 'string' && exitCode === 0 && manualReason === null;
  const manual = typeof manualReason === 'string' && check === null;
  if (!checked && !manual) return 'ERR_PRECONDITION_MALFORMED: it needs either a check that exited with 0 or a manual reason';
  if (!(instantOf(created) < instantOf(expires))) return 'ERR_PRECONDITION_MALFORMED: created is not a time before expires';
  if (pins.length > 0 && !pins.includes(signer)) {
    return `ERR_PRECONDITION_UNTRUSTED: signed by ${shortKey(signer)}, which is not a pinned approver`;
  }

  return {hash, scope, check, manualReason, expires: expires as string, signer};
}

const nameCharacter = String.raw`[\p{L}\p{N}_.-]`;

/** Whether a precondition's scope is everything, or stands in the command as a whole name. */
export function scopeCovers(scope: string, command: string) {
  const literal = scope.replace(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`);
  return scope === '*' || (scope !== '' && new RegExp(`(?<!${nameCharacter})${literal}(?!${nameCharacter})`, 'iu').test(command));
}
