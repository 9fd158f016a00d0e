// The RFC 3161 client. It sends a hash and a nonce, and nothing else.
import {randomBytes} from 'node:crypto';
import {readFileSync} from 'node:fs';
import type {Dispatcher} from 'undici';
import {sha256} from '#sha256';
import {causeOf, errorCode, usageError} from '../../evidence/error.ts';
import {pemBlocks} from '../../format/bytes.ts';
import {type Manifest, signingBytes, type TimestampBlock} from '../../format/manifest.ts';
import type {TimestampOptions} from '../options.ts';

/** Whom to ask, and which roots to trust besides the built-in ones. No URLs means offline. */
export type Authorities = {urls: URL[]; roots: string[]};
type Stamp = {block: TimestampBlock} | {problem: string};

// DigiCert serves plain HTTP only. That is safe: the token is signed, and carries our nonce.
const usualAuthorities = ['https://freetsa.org/tsr', 'http://timestamp.digicert.com'];
const patienceMs = 5000;

function authorityUrl(text: string) {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw usageError('A --tsa value is not an http or https URL.', 'Give the whole address, such as https://freetsa.org/tsr.');
}

/** An authority's URL as it may be shown or recorded: its login and its query can hold a credential. */
export const addressOf = ({origin, pathname}: URL) => origin + pathname;

function readRoot(path: string) {
  try {
    const pem = readFileSync(path, 'utf8');
    if (pemBlocks(pem, 'CERTIFICATE').length === 0) throw new Error('it holds no PEM certificate');
    return pem;
  } catch (error) {
    throw usageError(`Cannot use --tsa-root ${path}: ${causeOf(error)}.`, 'Give the authority\'s root certificate as a PEM file.');
  }
}

export function authoritiesOf({offline, authorities, rootFiles}: TimestampOptions): Authorities {
  const urls = (authorities.length > 0 ? authorities : usualAuthorities).map(text => authorityUrl(text));
  return {urls: offline ? [] : urls, roots: rootFiles.map(path => readRoot(path))};
}

/** Follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY. */
async function connect(mostBytes: number) {
  const {default: {EnvHttpProxyAgent}} = await import('undici');
  const {emitWarning} = process;
  // It would print that it is experimental, across the investigator's screen.
  process.emitWarning = () => undefined;
  try {
    // Many proxies refuse to tunnel to port 80, so plain HTTP is sent to them as it is.
    const options = {maxResponseSize: mostBytes, connect: {timeout: patienceMs}, proxyTunnel: false};
    return new EnvHttpProxyAgent(options);
  } finally {
    process.emitWarning = emitWarning;
  }
}

const networkCauses: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'its name was not found',
  EAI_AGAIN: 'its name was not found',
};

function whyUnanswered(error: unknown) {
  if (error instanceof Error && error.name === 'TimeoutError') return `no answer within ${patienceMs / 1000} seconds`;
  return networkCauses[errorCode(error) ?? ''] ?? causeOf(error);
}

/** Rejects when the time is up, or the user stops the work. */
async function deadline(stop: AbortSignal | undefined) {
  return new Promise<never>((_, reject) => {
    for (const signal of [AbortSignal.timeout(patienceMs), stop]) signal?.addEventListener('abort', () => reject(signal.reason as Error));
  });
}

async function ask(agent: Dispatcher, url: URL, digest: Uint8Array, roots: string[]): Promise<TimestampBlock> {
  const {timestampRequest, verifyTimestampToken} = await import('../../format/timestamp.ts');
  const {origin, pathname, search, username, password} = url;
  const nonce = randomBytes(8);
  const login = username && `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;
  const headers = {'content-type': 'application/timestamp-query', ...login && {authorization: login}};
  const answer = await agent.request({origin, path: pathname + search, method: 'POST', headers, body: timestampRequest(digest, nonce)});
  const token = Buffer.from(await answer.body.arrayBuffer());
  if (answer.statusCode !== 200) throw new Error(`it answered with HTTP status ${answer.statusCode}`);
  const result = await verifyTimestampToken(token, {digest, nonce, roots});
  if (result.ok) return {tsa: result.authority, timestamp: new Date(result.time).toISOString(), tokenBase64: token.toString('base64')};
  throw new Error(`its token was not kept, because ${result.reason}${result.code === 'untrusted' ? ' (see --tsa-root)' : ''}`);
}

/** Asks all the authorities at once, and keeps the first token that is sound, trusted and for this very request. */
export async function askForTimestamp(manifest: Manifest, {urls, roots}: Authorities, stop?: AbortSignal): Promise<Stamp> {
  if (urls.length === 0) return {problem: 'the network was not used'};
  const {mostTokenBytes} = await import('../../format/timestamp.ts');
  const digest = sha256(signingBytes(manifest));
  const agent = await connect(mostTokenBytes).catch((error: unknown) => causeOf(error));
  if (typeof agent === 'string') return {problem: `the proxy settings cannot be used (${agent})`};
  const ended = deadline(stop);
  try {
    return {block: await Promise.any(urls.map(async url => Promise.race([ask(agent, url, digest, roots), ended])))};
  } catch (error) {
    stop?.throwIfAborted();
    const causes = (error as AggregateError).errors.map((each, index) => `${urls[index]!.host}: ${whyUnanswered(each)}`);
    return {problem: causes.join('; ')};
  } finally {
    await agent.destroy();
  }
}
