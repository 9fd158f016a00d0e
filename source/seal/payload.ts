import {sha256Hex} from '#sha256';
import type {Masker} from '../detect/secrets/mask.ts';
import {canonicalJson, type JsonObject, storable} from '../format/canonical-json.ts';
import {commitmentOf, isPlaceholder, type Opening} from '../format/commitments.ts';
import {maskedName} from '../format/extension.ts';
import {lean} from './lean.ts';

export type PayloadDraft = {
  id: string;
  type: string;
  /** From the evidence: cut to size, and committed if they hold a secret. */
  fields: JsonObject;
  /** Ours, or needed as they are by the checks of every verifier. */
  fixed: JsonObject;
  /** Hashes of the evidence, by which a guess at a secret could be confirmed. */
  hashes: JsonObject;
  recordHoldsSecret: boolean;
};

/** `seed` is random and is never stored. Salts are drawn from it so that an event can be rendered twice alike. */
export function sealedPayload(draft: PayloadDraft, {masker, seed, room}: {masker: Masker; seed: string; room: number}) {
  const payload: JsonObject = {...draft.fixed, salt: sha256Hex(seed + draft.id).slice(0, 32)};
  const openings: Opening[] = [];
  const excerpts: Array<{field: string; length: number; sha256: string}> = [];
  let holdsSecret = draft.recordHoldsSecret;

  function commit(name: string, value: unknown) {
    const opening = {eventId: draft.id, path: `/${name}`, salt: sha256Hex(`${seed}${draft.id}/${name}`), value: storable(value)};
    payload[name] = {$commitment: commitmentOf(opening)};
    openings.push(opening);
  }

  let found = false;
  const inClear = {
    room,
    text(text: string) {
      found ||= masker.holdsSecret(text);
      return text;
    },
    onCut: (field: string, whole: string) => excerpts.push({field: masker.mask(field), length: whole.length, sha256: sha256Hex(whole)}),
  };

  for (const name in draft.fields) {
    const value = draft.fields[name];
    if (value === undefined) continue;
    const whole = draft.type === 'assistant_message' || undefined;
    found = false;
    const clear = payload[name] = lean(value, name, inClear, whole);
    // Evidence that looks like a commitment would be taken for one, so it is put behind a real one.
    if (isPlaceholder(clear)) commit(name, clear);
    if (!found || isPlaceholder(clear)) continue;
    holdsSecret = true;
    const masked = lean(value, name, {room, text: masker.mask}, whole);
    // The same when the secret lay in the part that was cut out.
    if (canonicalJson(masked) === canonicalJson(clear)) continue;
    payload[maskedName(name)] = masked;
    commit(name, clear);
  }

  const hashes = excerpts.length > 0 ? {...draft.hashes, excerpts} : draft.hashes;
  for (const name in hashes) {
    if (holdsSecret) commit(name, hashes[name as keyof typeof hashes]);
    else payload[name] = hashes[name as keyof typeof hashes];
  }

  return {text: canonicalJson(storable(payload)), openings};
}
