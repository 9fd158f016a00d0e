import {createHash} from 'node:crypto';

/** Git's id for a file's content. Ids that are longer than 40 digits are SHA-256. */
export const blobId = (bytes: Uint8Array, digits = 40) =>
  createHash(digits > 40 ? 'sha256' : 'sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
