// An archive as a folder at the archive's own path. It is held in memory, because a write may land on the disk that lost the files.
import {join} from 'node:path';
import {inflateRawSync} from 'node:zlib';
import {agents} from '../../agents/index.ts';
import {isInStore} from '../../host/stores/places.ts';
import {storeLimits} from '../../host/stores/store.ts';
import {isInside} from '../../runtime/files.ts';
import {quietly} from '../../util/error.ts';
import {partitionPoint} from '../../util/lists.ts';
import {oncePerKey} from '../../util/once.ts';
import {byteSize, withCommas} from '../../util/text.ts';
import {deflated} from '../bytes/compression.ts';
import type {OpenFile} from '../collection.ts';
import {containersAt, isPartOfStore} from '../containers/index.ts';
import {historyFormatOf, sideFileLabel} from '../discovery/agent-files.ts';
import {identifyFile} from '../discovery/heads.ts';
import {isLoginData, mayHoldLogin} from '../discovery/login-data.ts';
import {openBytes, type Disk, type DiskEntry} from '../disk.ts';
import {readMembers, refused, type Member} from './members.ts';
import {repositoryOnHost} from './repository.ts';

type Chunk = {offset: number; bytes: Buffer; isDeflated: boolean};
type TreeNode = {entry: DiskEntry; children?: Map<string, TreeNode>; pieces?: Chunk[]; target?: string};

const mostEntries = 1_000_000;
const longestName = 4096;
const pieceBytes = 262_144;
/** Up to here every small file is kept, and nothing is deflated. */
const ampleBytes = 64_000_000;
const mostObjectBytes = 1_000_000_000;
const mostLogBytes = 1_000_000_000;
const mostStoreBytes = 256_000_000;

const gitObject = /\/objects\/(?:[\da-f]{2}|pack)\/[^/]+$/;
const readAtAnySize = /\/(?:projects|\w*sessions)\/.*\.jsonl\b|\/(?:logs\/(?:HEAD|refs\/)|reftable\/|packed-refs|history\.jsonl)/;
const anyAgent = agents.map(({home}) => home.folder.replace(/^\./, '')).join('|');
const readIfSmall = new RegExp(String.raw`\.git/|/\.git[^/]*$|/git/|/etc/|${anyAgent}|\.depose/|\.perathos/|agent-custody/`, 'i');
const settingsThatAreRead = new RegExp(String.raw`(?:${anyAgent}).*/settings[^/]*\.json$`, 'i');

const folderNode = (): TreeNode => ({entry: {type: 'folder', size: 0}, children: new Map()});

/** Rooted, so that no name leads out. A backslash parts folders only in a name from Windows, which has no slash inside. */
const partsOf = (name: string) => join('/', /[^.]\/./.test(name) ? name : name.replaceAll('\\', '/')).split('/').filter(Boolean);

function openPieces(pieces: Chunk[], size: number): OpenFile {
  // A database is read at several places by turns.
  const bytesOf = oncePerKey(({bytes, isDeflated}: Chunk) => (isDeflated ? inflateRawSync(bytes) : bytes), 16);
  return {
    read(into, position) {
      let done = 0;
      while (done < into.length && position + done < size) {
        const piece = pieces[partitionPoint(pieces, ({offset}) => offset <= position + done) - 1]!;
        done += bytesOf(piece).copy(into, done, position + done - piece.offset);
      }

      return done;
    },
    size: () => size,
    close() {},
  };
}

/** In pieces of at least `pieceBytes`, which share no memory with the rest of the archive. */
async function* gathered(member: Member) {
  let held: Uint8Array[] = [];
  let [size, total] = [0, 0];
  for await (const chunk of member.body()) {
    held.push(chunk);
    size += chunk.length;
    total += chunk.length;
    if (total > member.size) break;
    if (size < pieceBytes) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }

  if (total !== member.size) throw new Error('a file is not of the size that is declared for it');
  if (size > 0) yield Buffer.concat(held);
}

class Contents {
  readonly replaced: string[] = [];
  private readonly top = folderNode();
  private count = 0;
  private readonly held = {objects: 0, logs: 0, stores: 0};

  constructor(private readonly archive: string) {}

  at(parts: string[]) {
    return parts.reduce<TreeNode | undefined>((node, name) => node?.children?.get(name), this.top);
  }

  async take(member: Member) {
    if (member.name.length > longestName) throw refused(`it holds a name of more than ${withCommas(longestName)} characters`);
    const parts = partsOf(member.name);
    const path = `/${parts.join('/')}`;
    const node = await this.nodeOf(member, path);
    let parent = this.top;
    for (const [index, name] of parts.entries()) {
      const next = index === parts.length - 1 ? node : folderNode();
      const before = parent.children!.get(name);
      if (!before && ++this.count > mostEntries) throw refused(`it holds more than ${withCommas(mostEntries)} files and folders`);
      // A folder is never replaced, so nothing can hide what it holds.
      if (before && !(before.children && next.children)) this.replaced.push(this.archive + path);
      if (!before?.children) parent.children!.set(name, next);
      parent = parent.children!.get(name)!;
    }
  }

  private async nodeOf(member: Member, path: string): Promise<TreeNode> {
    const {type, size, modified, target = ''} = member;
    if (type === 'folder') return folderNode();
    if (type === 'hard-link') {
      const original = this.at(partsOf(target));
      return original && !original.children ? original : {entry: {type: 'file', size: 1}};
    }

    const pieces = type === 'file' ? await this.keep(member, path) : undefined;
    return {entry: {type, size, modified: modified || undefined, isLeftPacked: pieces ? undefined : true}, pieces, target};
  }

  /** A home can be far larger than memory, so a file is kept only if its place or its start says that it may be read. */
  private async keep(member: Member, path: string) {
    if (member.size === 0) return [];
    if (containersAt(path).length > 0 || isPartOfStore(path)) return this.keepAgentStore(member, path);
    if (isLoginData(path) && !path.includes('/logs/refs/')) return undefined;
    if (isInStore(path) && !path.includes('/node_modules/')) return this.keepCopy(member);
    if ((mayHoldLogin(path) && !settingsThatAreRead.test(path) && !path.includes('.git/')) || path.includes('/node_modules/')) return undefined;
    const kind = gitObject.test(path) ? 'objects' : 'logs';
    if (kind === 'objects' && this.held.objects + member.size > mostObjectBytes) return undefined;
    const isSmall = member.size < 4 * pieceBytes;
    const isWanted = kind === 'objects' || (sideFileLabel(path) ?? historyFormatOf(path)) !== undefined || readAtAnySize.test(path)
      || (isSmall && (this.held.logs < ampleBytes || readIfSmall.test(path)));
    return this.hold(member, path, kind, isWanted);
  }

  /** One that is too large is left packed, and so becomes a gap that says to unpack it. */
  private async keepAgentStore(member: Member, path: string) {
    return this.held.logs + member.size > mostLogBytes ? undefined : this.hold(member, path, 'logs', true);
  }

  private async hold(member: Member, path: string, kind: 'objects' | 'logs', isWanted: boolean) {
    const pieces: Chunk[] = [];
    let offset = 0;
    for await (const plain of gathered(member)) {
      if (offset === 0 && !isWanted && !this.startsAsEvidence(plain, path)) return undefined;
      const isDeflated = kind === 'logs' && this.held.logs > ampleBytes;
      const bytes = isDeflated ? deflated(plain) : plain;
      pieces.push({offset, bytes, isDeflated});
      offset += plain.length;
      this.held[kind] += bytes.length;
      if (this.held.logs > mostLogBytes) throw refused(`its logs need more than the limit of ${byteSize(mostLogBytes)} of memory`);
    }

    return pieces;
  }

  /** Which files were lost is not known yet, so editors' copies and the trash are kept as far as there is room. */
  private async keepCopy(member: Member) {
    if (member.size > storeLimits.copyBytes || this.held.stores + member.size > mostStoreBytes) return undefined;
    this.held.stores += member.size;
    const pieces: Uint8Array[] = [];
    for await (const piece of gathered(member)) pieces.push(piece);
    return [{offset: 0, bytes: Buffer.concat(pieces), isDeflated: false}];
  }

  private startsAsEvidence(head: Buffer, path: string) {
    // A first line that is longer than this piece.
    if (head.length >= pieceBytes && head.toString('latin1', 0, 2) === '{"' && !head.includes(10) && !path.endsWith('.json')) return true;
    const identity = quietly(() => identifyFile(openBytes(head), {mayGuess: /hist[^/]*$/i.test(path)}));
    return identity !== undefined && identity.kind !== 'archive';
  }
}

/** Reads a tar or a zip once, from start to end. Throws with the cause if it is refused. */
export async function openArchive(archive: string) {
  const contents = new Contents(archive);
  const sha256 = await readMembers(archive, async member => contents.take(member));
  const nodeAt = (path: string) =>
    (isInside(path, archive) ? contents.at(path.slice(archive.length).split('/').filter(Boolean)) : undefined);
  const disk: Disk = {
    inspect: path => nodeAt(path)?.entry,
    list: path => [...nodeAt(path)?.children?.keys() ?? []].sort(),
    linkTarget: path => nodeAt(path)!.target!,
    open(path) {
      const node = nodeAt(path);
      if (node?.pieces) return openPieces(node.pieces, node.entry.size);
      throw Object.assign(new Error('it was not taken from the archive: unpack that, and name the folder'), {code: 'left-packed'});
    },
    forGit: repository => repositoryOnHost(disk, repository),
  };
  return {disk, sha256, replaced: contents.replaced};
}
