// A store becomes sources: an extract for each conversation, and the documents that are sealed beside it.
import {basename, join} from 'node:path';
import type {SourceLabel} from '../../model/source.ts';
import {causeOf} from '../../util/error.ts';
import {counted} from '../../util/text.ts';
import type {ResolvedEntry} from '../confinement.ts';
import type {Search} from '../discovery/search.ts';
import type {Container, OpenStore} from './container.ts';
import {documentAt, openDocuments} from './documents.ts';
import {extractOf, ExtractMemory} from './extract.ts';

/** A store that has been seen and not yet opened, since SQLite is loaded only once one is. `labels` takes those of its sources. */
export type SeenStore = {search: Search; what: string; file: ResolvedEntry; candidates: readonly Container[]; labels: SourceLabel[]};

async function open({search, file, candidates}: SeenStore) {
  const databases = candidates.filter(each => each.kind === 'sqlite');
  if (databases.length === 0) return openDocuments(search, file.path, candidates.filter(each => each.kind === 'documents'));
  const {openDatabase} = await import('./database.ts');
  return openDatabase(search, file.path, databases);
}

function addExtracts({search, file, labels}: SeenStore, store: OpenStore, memory: ExtractMemory) {
  const {container: {format, version, kind}, conversations} = store;
  const wal = kind === 'sqlite' ? search.confinement.disk.inspect(`${file.path}-wal`) : undefined;
  const before = search.collection.found.length;
  for (const conversation of conversations) {
    const documents = (conversation.documents ?? []).flatMap(name => documentAt(search, file.path, name) ?? []);
    for (const document of documents) search.addDocument(document);
    const extract = {version, storeBytes: file.size, storeModified: file.modified, walBytes: wal?.size, walModified: wal?.modified};
    // Like an archive's member, it is named as if the store were a folder.
    const path = join(file.path, `${conversation.id.replaceAll(/[^\w.-]/g, '_').slice(0, 200)}.extract.jsonl`);
    const label = search.labelOf(path, {
      format, modified: wal?.size ? wal.modified : file.modified, extract: {...extract, documents: documents.map(each => each.path)},
    });
    const size = Math.ceil((file.size + (wal?.size ?? 0)) / conversations.length);
    search.collection.found.push(extractOf(store, conversation, memory, {label, size}));
  }

  for (const {label} of search.collection.found.slice(before)) labels.push(label);
}

/** The `what` of a store that could not be opened. */
export const unreadStore = 'An agent\'s document or database';

const remedy = 'Keep a copy of it, with the files beside it.';

/** Whatever is wrong with one store costs that store only. */
export async function addStores(stores: readonly SeenStore[]) {
  const memory = new ExtractMemory();
  for (const seen of stores) {
    const {search, what, file, candidates} = seen;
    try {
      const store = await open(seen);
      if (!store) throw new Error('it is not laid out as this version expects, and may be from a newer agent');
      const {container: {kind}, conversations: {length}} = store;
      addExtracts(seen, store, memory);
      if (kind === 'sqlite') search.note(what, file.path, 'found', `${counted(length, 'conversation')}; only their rows are read and sealed`);
    } catch (error) {
      search.noteUnread(unreadStore, file.path, {cause: causeOf(error), remedy});
      if (candidates.every(({kind}) => kind === 'documents') && documentAt(search, file.path, basename(file.path))) search.addDocument(file);
    }
  }
}
