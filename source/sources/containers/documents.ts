// Whole JSON documents, and folders of them.
import {basename, dirname, join} from 'node:path';
import {causeOf} from '../../util/error.ts';
import {holdsTooManyValues, mostValues} from '../../util/json-scan.ts';
import {withCommas} from '../../util/text.ts';
import {mostRecordBytes} from '../bytes/blocks.ts';
import {reach, type ResolvedEntry} from '../confinement.ts';
import {mayHoldLogin} from '../discovery/login-data.ts';
import type {Search} from '../discovery/search.ts';
import {headOf, stampOf} from '../disk.ts';
import {parseValue} from '../json-record.ts';
import {steadily, type DocumentContainer, type Documents, type OpenStore} from './container.ts';

const mostLines = 500_000;
const tooManyValues = `holds more than ${withCommas(mostValues)} values`;

/** A file by its name from a store's folder. Any bytes pass as a document, so a link could smuggle any file into a bundle: one is never followed. */
export function documentAt({confinement}: Search, store: string, name: string) {
  const path = join(dirname(store), name);
  const entry = mayHoldLogin(path) ? undefined : reach(confinement, path, dirname(store));
  return entry?.type === 'file' && entry.path === path ? entry : undefined;
}

/** `onRead` is told of each file before it is read. */
export function documentsAround(search: Search, path: string, onRead?: (file: ResolvedEntry) => void): Documents {
  const {disk} = search.confinement;

  function text(name: string) {
    const file = documentAt(search, path, name);
    if (!file) return undefined;
    if (file.size > mostRecordBytes) throw new Error(`${basename(name)} is past the limit of 128 MiB for a document`);
    onRead?.(file);
    try {
      return new TextDecoder().decode(headOf(() => disk.open(file.path), mostRecordBytes));
    } catch (error) {
      throw new Error(`${basename(name)} could not be opened: ${causeOf(error)}`, {cause: error});
    }
  }

  function json(name: string) {
    const content = text(name);
    const value = content === undefined ? undefined : parseValue(content);
    if (content === undefined || value !== undefined) return value;
    throw new Error(`${basename(name)} ${holdsTooManyValues(content) ? tooManyValues : 'is cut short, or is not JSON in UTF-8'}`);
  }

  function lines(name: string) {
    const content = text(name) ?? '';
    if (holdsTooManyValues(content)) throw new Error(`${basename(name)} ${tooManyValues}`);
    const all = content.split('\n', mostLines + 2);
    if (all.length > mostLines + 1) throw new Error(`${basename(name)} is past the limit of ${withCommas(mostLines)} lines for a document`);
    return all;
  }

  return {
    path, name: basename(path), text, json, lines,
    has: name => documentAt(search, path, name) !== undefined,
    list: folder => search.list('Documents', join(dirname(path), folder)),
  };
}

export function openDocuments(search: Search, path: string, candidates: readonly DocumentContainer[]): OpenStore | undefined {
  const {disk} = search.confinement;
  let stamps = new Map<string, string>();
  const documents = documentsAround(search, path, file => stamps.set(file.path, stampOf(file)));
  const readSteadily: OpenStore['steadily'] = read => steadily(() => {
    stamps = new Map();
    return read();
  }, () => [...stamps].some(([each, stamp]) => stampOf(disk.inspect(each)) !== stamp));

  return readSteadily(() => {
    const container = candidates.find(each => each.recognises?.(documents) ?? true);
    if (!container) return undefined;
    const conversations = [...container.conversations(documents)];
    if (conversations.length === 0 && !container.mayBeEmpty?.(documents)) throw new Error('no session was found in it');
    return {container, conversations, steadily: readSteadily};
  }).value;
}
