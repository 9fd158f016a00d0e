// A real RFC 3161 authority for tests: `openssl ts` behind an HTTP server on loopback.
import {execFileSync} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync, writeFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {join} from 'node:path';
import {pipeline} from 'node:stream';
import {buffer} from 'node:stream/consumers';
import {scratch} from './run.js';

const configuration = `
[req]
distinguished_name = name
[name]
[root]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[signer]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = critical, timeStamping
[tsa]
default_tsa = authority
[authority]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
`;

function* endless() {
  for (;;) yield Buffer.alloc(65_536);
}

/**
 * Each URL of the result behaves in its own way: `url` answers properly, `slow` never answers, `refusing` rejects the request,
 * `broken` gives an HTTP error, `otherData` stamps another hash, and `replaying` stamps the right hash under another nonce.
 * `moved` redirects to `url`, and `endless` never stops sending. `logins` holds every Authorization header. `settings` go to `openssl ts`.
 * `root` is the PEM file to trust, `requests` holds every body received, and `stamp(hex)` makes a reply with no server.
 */
export async function startAuthority(settings = '') {
  const folder = scratch({'openssl.cnf': configuration + settings, serial: '01\n'});
  const openssl = (...words) => execFileSync('openssl', words, {cwd: folder, stdio: 'pipe'});
  const newKey = name => ['-config', 'openssl.cnf', '-newkey', 'rsa:2048', '-nodes', '-keyout', `${name}.key`];
  openssl('req', '-x509', ...newKey('root'), '-subj', '/CN=Test Root', '-extensions', 'root', '-days', '3650', '-out', 'root.pem');
  openssl('req', '-new', ...newKey('signer'), '-subj', '/CN=Test Authority', '-out', 'signer.csr');
  openssl('x509', '-req', '-in', 'signer.csr', '-CA', 'root.pem', '-CAkey', 'root.key', '-set_serial', '2', '-days', '3650',
    '-sha256', '-extfile', 'openssl.cnf', '-extensions', 'signer', '-out', 'signer.pem');

  const reply = query => {
    writeFileSync(join(folder, 'query.tsq'), query);
    return openssl('ts', '-reply', '-config', 'openssl.cnf', '-queryfile', 'query.tsq');
  };

  const stamp = (hex, digest = '-sha256') => reply(openssl('ts', '-query', '-config', 'openssl.cnf', '-digest', hex, digest, '-cert'));
  const imprintOf = query => query.subarray(query.indexOf('0420', 0, 'hex') + 2).subarray(0, 32);
  const answers = {
    '/': reply,
    '/refusing': () => stamp('00'.repeat(64), '-sha512'),
    '/replaying': query => stamp(imprintOf(query).toString('hex')),
    '/other-data'(query) {
      const altered = Buffer.from(query);
      imprintOf(altered).fill(7);
      return reply(altered);
    },
  };

  const [requests, logins] = [[], []];
  const server = createServer(async (request, response) => {
    const query = await buffer(request);
    requests.push(query);
    logins.push(request.headers.authorization);
    if (request.url === '/slow') return;
    if (request.url === '/moved') return void response.writeHead(308, {location: '/'}).end();
    if (request.url === '/endless') return void pipeline(endless, response, () => {});
    const answer = answers[request.url];
    response.writeHead(answer ? 200 : 503, {'content-type': 'application/timestamp-reply'}).end(answer?.(query));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${server.address().port}/`;
  const root = join(folder, 'root.pem');
  return {
    url, root, pem: readFileSync(root, 'utf8'), requests, logins, stamp, moved: `${url}moved`, endless: `${url}endless`,
    slow: `${url}slow`, refusing: `${url}refusing`, broken: `${url}broken`, otherData: `${url}other-data`, replaying: `${url}replaying`,
    /** For `run`: flags that name only this authority, and the environment that lets the program ask it. */
    flags: ['--tsa', url, '--tsa-root', root],
    env: {DEPOSE_OFFLINE: ''},
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
