import {usageError} from '../../evidence/error.ts';
import {printable} from '../../evidence/text.ts';
import {defineCommand, type FlagValues} from '../command.ts';
import {print, printJson} from '../output.ts';

const usage = 'depose-tui key show|rotate|revoke FINGERPRINT|catalog';

const flags = {
  key: {value: 'FILE', help: 'With show: describe this key, not the stored one'},
  reason: {value: 'TEXT', help: 'With revoke: why, for the catalog'},
  force: {help: 'With revoke: accept a key that this store has never held'},
  json: {help: 'Print JSON'},
} as const;

type Action = (given: FlagValues<typeof flags>, operand: string) => Promise<{text: string; json: unknown}>;

const show: Action = async given => {
  const [{privateKeyPath, storedOrNewKey}, {readKey}, {displayFingerprint}] =
    await Promise.all([import('../../seal/keys/key-store.ts'), import('../../seal/keys/signing-key.ts'), import('../../format/keys.ts')]);
  const path = given.key ?? privateKeyPath();
  const {key: {fingerprint, publicKeyPem}, isNew} = given.key ? {key: readKey(given.key), isNew: false} : storedOrNewKey();
  const news = isNew ? '\nThere was no signing key, so this new one was made. Give its fingerprint to those who will check your bundles.\n' : '';
  return {
    json: {fingerprint, publicKeyPem, path, isNew},
    text: `Fingerprint  ${fingerprint}\n             ${displayFingerprint(fingerprint)}\nPrivate key  ${printable(path)}\n\n${publicKeyPem}${news}`,
  };
};

const rotate: Action = async () => {
  const {rotateKey} = await import('../../seal/keys/key-catalog.ts');
  const json = await rotateKey();
  const retired = json.retired ? `Retired key  ${json.retired}\nThe retired key is archived, and what it signed still verifies.\n` : '';
  return {json, text: `New key      ${json.fingerprint}\n${retired}`};
};

const revoke: Action = async (given, operand) => {
  const [{revokeKey}, {parseFingerprint}] = await Promise.all([import('../../seal/keys/key-catalog.ts'), import('../../format/keys.ts')]);
  const fingerprint = parseFingerprint(operand);
  if (!fingerprint) throw usageError(`${operand} is not a fingerprint.`, 'Give all 64 hex digits, as "depose-tui key catalog" lists them.');
  const json = await revokeKey(fingerprint, given);
  const replaced = json.replacement ? `New key  ${json.replacement}\n` : '';
  return {json, text: `Revoked  ${fingerprint}\n${replaced}Give recipients the output of "depose-tui key catalog", for --revocation-list.\n`};
};

export default defineCommand({
  usage,
  about: 'Shows, replaces and revokes the key that signs bundles. "show" makes one if there is none.\n'
    + '"catalog" prints every key and its status: the revocation list.',
  flags,
  examples: ['depose-tui key show', 'depose-tui key rotate', 'depose-tui key catalog > revoked.json'],
  async run([verb = '', ...operands], given) {
    const action = new Map([['show', show], ['rotate', rotate], ['revoke', revoke]]).get(verb);
    if (!action && verb !== 'catalog') throw usageError(verb ? `There is no command "key ${verb}".` : 'Say what to do with the key.', `Usage: ${usage}`);
    if (operands.length !== (verb === 'revoke' ? 1 : 0)) {
      throw usageError(`"key ${verb}" takes ${verb === 'revoke' ? 'one fingerprint' : 'no argument'}.`, `Usage: ${usage}`);
    }

    if (given.key && verb !== 'show') throw usageError(`"key ${verb}" acts on the stored keys, not on --key.`, 'Leave --key out.');
    if (!action) return printJson((await import('../../seal/keys/key-catalog.ts')).catalog());
    const {text, json} = await action(given, operands[0] ?? '');
    return given.json ? printJson(json) : print(text);
  },
});
