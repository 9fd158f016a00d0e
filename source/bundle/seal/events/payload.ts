// An event's payload: its values cut down to size, and committed where they hold a secret.
import {randomBytes} from 'node:crypto';
import {sha256Hex} from '#sha256';
import {createMasker, maskMark} from '../../../secrets/mask.ts';
import {uncoloured} from '../../../secrets/sighting.ts';
import type {Fields} from '../../../util/json-values.ts';
import {oncePerKey} from '../../../util/once.ts';
import {canonicalJson, storable} from '../../format/canonical-json.ts';
import {commitmentOf, isPlaceholder, type Opening} from '../../format/chain.ts';
import {maskedName, type SealedOrigin} from '../../format/manifest.ts';
import {truncate} from './truncate.ts';

export type PayloadDraft = {
  id: string;
  type: string;
  /** From the evidence: cut to size, and committed if they hold a secret. */
  fields: Fields;
  /** Ours, or needed as they are by the checks of every verifier. */
  fixed?: Fields;
  /** Every text is kept whole, as far as there is room. */
  isWhole?: true;
  origin?: SealedOrigin;
  record?: {hash: string; holdsSecret: boolean};
};

/** Reading the evidence has run the patterns over these, and has handed us every value that they found. */
const scannedFields = new Set(['text', 'content', 'output', 'toolInput']);
const longestUnscanned = 100;
const mostRemembered = 4000;
/** These hold our own words, which stay readable even if someone's password is one of them. */
const ownWords = new Set(['source', 'outcome', 'phase', 'decision']);

const jsonOf = (value: unknown) => canonicalJson(storable(value));

const saltLength = 32;
let salts = '';

/** Drawn many at a time, since each draw costs more than the rest of a short event. */
function nextSalt() {
  salts = salts.slice(saltLength) || randomBytes(128 * saltLength).toString('hex');
  return salts.slice(0, saltLength);
}

/** `seed` is random and is never stored. The openings' salts are drawn from it, so that they can be rendered twice alike. */
export function createPayloads(secrets: readonly string[], seed: string) {
  const {mask, holdsSecret, holdsKnownValue} = createMasker(secrets);
  // A very short value cannot be searched for, and shows only to the patterns.
  const short = secrets.filter(value => !holdsKnownValue(value));
  // Quoting and escaping leave its letters and digits as they are, so a text without those needs no patterns.
  const cores = short.map(value => value.split(/[^A-Za-z\d]/).sort((a, b) => b.length - a.length)[0]!);
  const mayHoldShort = ({plain}: {plain: string}) => cores.some(core => plain.includes(core));
  const holdsKnownSecret = (text: string) => (cores.length > 0 && mayHoldShort(uncoloured(text)) ? holdsSecret(text) : holdsKnownValue(text));
  // In a list of arguments it has lost the option before it, which the patterns go by.
  const isShortSecret = (word: string) => short.some(value => word === value || (word.startsWith('-') && word.endsWith(value)));
  const maskArgument = (word: string) => (isShortSecret(word) ? maskMark : mask(word));

  // Keys, folders, modes and tool names recur in nearly every event.
  const holdsSecretRemembered = oncePerKey(holdsSecret, mostRemembered);
  const holdsAnySecret = (text: string) => (text.length > longestUnscanned ? holdsSecret(text) : holdsSecretRemembered(text));

  /** The payload, and the openings of what it commits. */
  function payloadOf({id, type, fields, fixed = {}, isWhole, origin, record}: PayloadDraft, room: number) {
    const members: Fields = {salt: nextSalt(), origin};
    const openings: Opening[] = [];
    const excerpts: Array<{field: string; length: number; sha256: string}> = [];
    const whole = type === 'assistant_message' || isWhole;
    let field = '';
    let fieldHoldsSecret = false;
    let eventHoldsSecret = record?.holdsSecret ?? false;

    const put = (name: string, value: unknown) => void (members[name] = value);
    function commit(name: string, value: unknown) {
      const opening = {eventId: id, path: `/${name}`, salt: sha256Hex(`${seed}${id}/${name}`), value: storable(value)};
      put(name, {$commitment: commitmentOf(opening)});
      openings.push(opening);
    }

    const inClear = {
      room,
      text(text: string) {
        fieldHoldsSecret ||= text.length > longestUnscanned && scannedFields.has(field) ? holdsKnownSecret(text) : holdsAnySecret(text);
        fieldHoldsSecret ||= field === 'argv' && isShortSecret(text);
        return text;
      },
      onCut: (path: string, text: string) => excerpts.push({field: mask(path), length: text.length, sha256: sha256Hex(text)}),
    };

    for (const name in fields) {
      if (fields[name] === undefined || name in fixed) continue;
      if (ownWords.has(name) || fields[name] === null || typeof fields[name] === 'boolean') {
        put(name, fields[name]);
        continue;
      }

      field = name;
      fieldHoldsSecret = false;
      const clear = truncate(fields[name], name, inClear, whole);
      const masked = fieldHoldsSecret ? truncate(fields[name], name, {room, text: name === 'argv' ? maskArgument : mask}, whole) : clear;
      // They are alike when the secret lay in the part that was cut out.
      const differs = fieldHoldsSecret && jsonOf(masked) !== jsonOf(clear);
      eventHoldsSecret ||= fieldHoldsSecret;
      if (differs) put(maskedName(name), masked);
      // Evidence that looks like a commitment would be taken for one, so it goes behind a real one.
      if (differs || isPlaceholder(clear)) commit(name, clear);
      else put(name, clear);
    }

    for (const name in fixed) put(name, fixed[name]);
    // By a hash, a guess at the secret could be confirmed.
    const putHash = eventHoldsSecret ? commit : put;
    if (record) putHash('originHash', record.hash);
    if (excerpts.length > 0) putHash('excerpts', excerpts);
    return {payload: storable(members), openings};
  }

  return {payloadOf, mask, recordHoldsSecret: (record: Buffer) => secrets.length > 0 && holdsKnownSecret(record.toString())};
}
