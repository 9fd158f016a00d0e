// The RFC 3161 client. It sends a hash and a nonce, and nothing else.
import {randomBytes} from 'node:crypto';
import {setMaxListeners} from 'node:events';
import {unescape} from 'node:querystring';
import type {buildConnector, Dispatcher} from 'undici';
import {sha256} from '#sha256';
import {causeOf, DeposeError, errorCode, usageError} from '../../../util/error.ts';
import {readUpTo} from '../../../util/streams.ts';
import {toBase64} from '../../format/bytes.ts';
import {canonicalJson} from '../../format/canonical-json.ts';
import {bundlePaths, signaturesText, signingBytes, tokenPath, type Manifest, type TimestampBlock} from '../../format/manifest.ts';
import {signed, type SigningKey} from '../keys/key-store.ts';
import type {TimestampOptions} from '../options.ts';

const patienceMs = 5000;

const networkCauses: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'its name was not found',
  EAI_AGAIN: 'its name was not found',
  ENETUNREACH: 'the network cannot be reached',
  EHOSTUNREACH: 'it cannot be reached',
  ETIMEDOUT: 'it cannot be reached',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak HTTPS',
};

function whyUnanswered(error: unknown) {
  if (error instanceof Error && error.name === 'TimeoutError') return `no answer within ${patienceMs / 1000} seconds`;
  return networkCauses[errorCode(error) ?? ''] ?? causeOf(error);
}

/** Follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY. `signal` ends the connections that are still being made, which undici would wait for. */
async function connect(signal: AbortSignal) {
  // Node gives each of a name's addresses 250 ms, too little for an authority on another continent.
  const connection = {signal, autoSelectFamilyAttemptTimeout: 1500} as buildConnector.BuildOptions;
  const {default: {EnvHttpProxyAgent, Pool}} = await import('undici');
  setMaxListeners(0, signal);

  // When a proxy hangs up, undici dials again at once and without end, unless the error is not its own.
  function clientFactory(origin: URL, options: object) {
    const pool = new Pool(origin, options);
    const tunnel = pool.connect.bind(pool);
    pool.connect = async (request: Dispatcher.ConnectOptions) => tunnel(request).catch((error: unknown) => {
      throw new Error(`the proxy failed (${whyUnanswered(error)})`);
    });
    return pool;
  }

  const {emitWarning} = process;
  // It would print that it is experimental, across the investigator's screen.
  process.emitWarning = () => undefined;
  try {
    // Many proxies refuse to tunnel to port 80, so plain HTTP is sent to them as it is.
    const options = {connect: connection, proxyTls: connection, proxyTunnel: false, clientFactory};
    return new EnvHttpProxyAgent(options);
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Whom to ask, and which roots to trust besides the built-in ones. No URLs means offline. */
export type Authorities = {urls: URL[]; roots: string[]};
type Answer = {block: TimestampBlock} | {problem: string};

// DigiCert serves plain HTTP only. That is safe: the token is signed, and carries our nonce.
const usualAuthorities = ['https://freetsa.org/tsr', 'http://timestamp.digicert.com'];

function authorityUrl(text: string) {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw usageError('A --tsa value is not an http or https URL.', 'Give the whole address, such as https://freetsa.org/tsr.');
}

/** An authority's URL as it may be shown or recorded: its login and its query can hold a credential. */
export const addressOf = ({origin, pathname}: URL) => origin + pathname;

export function authoritiesOf({offline, authorities, roots}: TimestampOptions): Authorities {
  const urls = (authorities.length > 0 ? authorities : usualAuthorities).map(text => authorityUrl(text));
  return {urls: offline ? [] : urls, roots};
}

/** Rejects when the time is up, or the user stops the work. */
async function deadline(stop: AbortSignal | undefined) {
  return new Promise<never>((_, reject) => {
    for (const signal of [AbortSignal.timeout(patienceMs), stop]) signal?.addEventListener('abort', () => reject(signal.reason as Error));
  });
}

/** It is not followed, since only the authorities that were named may be contacted. */
function redirection({headers: {location}}: Dispatcher.ResponseData, from: URL) {
  return typeof location === 'string' && URL.canParse(location, from.href) ? `, and points to ${addressOf(new URL(location, from))}` : '';
}

async function ask(agent: Dispatcher, url: URL, digest: Uint8Array, roots: string[]): Promise<TimestampBlock> {
  const {mostTokenBytes, timestampRequest, verifyTimestampToken} = await import('../../format/timestamp.ts');
  const {origin, pathname, search, username, password} = url;
  const nonce = randomBytes(8);
  const login = username && `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`;
  const headers = {'content-type': 'application/timestamp-query', ...login && {authorization: login}};
  const answer = await agent.request({origin, path: pathname + search, method: 'POST', headers, body: timestampRequest(digest, nonce)});
  // undici's own limit does not hold through a proxy.
  const token = await readUpTo(answer.body, mostTokenBytes);
  if (answer.statusCode !== 200) throw new Error(`it answered with HTTP status ${answer.statusCode}${redirection(answer, url)}`);
  if (!token) throw new Error('its answer is too large to be a timestamp');
  const result = await verifyTimestampToken(token, {digest, nonce, roots});
  if (result.ok) return {tsa: result.authority, timestamp: new Date(result.time).toISOString(), tokenBase64: toBase64(token)};
  throw new Error(`its token was not kept, because ${result.reason}${result.code === 'untrusted' ? ' (see --tsa-root)' : ''}`);
}

/** Asks all the authorities at once, and keeps the first token that is sound, trusted and for this very request. */
async function askForTimestamp(manifest: Manifest, {urls, roots}: Authorities, stop?: AbortSignal): Promise<Answer> {
  if (urls.length === 0) return {problem: 'the network was not used'};
  const digest = sha256(signingBytes(manifest));
  const finished = new AbortController();
  const agent = await connect(finished.signal).catch((error: unknown) => causeOf(error));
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
    finished.abort();
  }
}

/** `problem` says why there is no timestamp. `clockAheadMs` is set when the manifest's time had to be moved back. */
export type Attested = {manifest: Manifest; problem?: string; clockAheadMs?: number};

// Verifiers fail a manifest that was produced more than this long after its own timestamp.
const allowedLeadMs = 1000;
// Authorities differ a little, and the second answer may come from another one.
const marginMs = 2000;
const mostRequests = 3;

/** Adds a timestamp to a signed manifest. One that is dated after the authority's time is signed again, which needs its key. */
export async function timestamped(
  pending: Manifest,
  {authorities, key, signal}: {authorities: Authorities; key(): SigningKey; signal?: AbortSignal},
): Promise<Attested> {
  let manifest = pending;
  for (let request = 0; request < mostRequests; request++) {
    const stamp = await askForTimestamp(manifest, authorities, signal);
    if ('problem' in stamp) return {manifest, problem: stamp.problem};
    const stampedAt = Date.parse(stamp.block.timestamp);
    if (Date.parse(manifest.producedAt) <= stampedAt + allowedLeadMs) {
      const clockAheadMs = manifest === pending ? undefined : Date.parse(pending.producedAt) - stampedAt;
      return {manifest: {...manifest, timestamps: [stamp.block], anchorStatus: 'anchored'}, clockAheadMs};
    }

    manifest = signed({...manifest, producedAt: new Date(stampedAt - marginMs).toISOString()}, key());
  }

  return {manifest, problem: 'the authorities disagree about the time'};
}

/** The files that stand outside the signature. The manifest is last, so nothing verifies before it is whole. */
export const attestationFiles = (manifest: Manifest): Array<[path: string, content: string | Uint8Array]> => [
  ...manifest.timestamps.map(({tokenBase64}, index): [string, Uint8Array] => [tokenPath(index), Buffer.from(tokenBase64, 'base64')]),
  [bundlePaths.signatures, signaturesText(manifest.signatures)],
  [bundlePaths.manifest, canonicalJson(manifest)],
];

export const noTimestamp = (problem: string, outcome: string, remedy: string) =>
  new DeposeError({code: 'timestamp-unavailable', message: `No trusted timestamp could be had (${problem}), so ${outcome}.`, remedy});

export function clockNotice(aheadMs: number) {
  const seconds = Math.max(1, Math.round(aheadMs / 1000));
  return `The sealing machine's clock was at least ${seconds} s ahead of the authority's, so the manifest is dated by the authority.`;
}
