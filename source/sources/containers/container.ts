// What an agent says about a store that is not one record to a line. Each conversation in it becomes an extract, which is.
import type {Context} from '../../model/fact.ts';
import type {Format} from '../../model/source.ts';
import type {Fields} from '../../util/json-values.ts';

/** One line of an extract. It is read alone, so it carries its own context. */
export type Item = Context & {
  /**
   * The store's own name for it, which stands in its events' ids where a log's have the line. Events of one millisecond, and undated
   * ones, are ordered by it: so give a number that rises (below 2^30), a text only if the item has a time of its own, or else nothing.
   */
  id?: number | string;
} & ({record: Fields} | {/** A sentence that says what could not be read. */ gap: string});

/** A session, or a subagent's part of one. What a function here throws becomes a gap, and costs only the rest of that section. */
export type Conversation = {
  /** It is in every event id, so it is the same in any copy of the store. */
  id: string;
  /** The documents that it is made from and that hold nothing else, as `Documents` names them. They are sealed beside the extract. */
  documents?: string[];
  /** Keys for pieces that can be read alone, such as messages, in order. They keep a long conversation out of memory. */
  sections?(): Iterable<string>;
  /** The same every time, for the same store. */
  items(section: string): Iterable<Item>;
};

/** A document and its neighbours. Names are relative to its folder, and may lead upward. A file that can hold a login is never given. */
export type Documents = {
  /** Where the document is, and its own name. */
  path: string;
  name: string;
  has(name: string): boolean;
  /** The names in a folder, sorted. None if it is not there. */
  list(folder: string): string[];
  /** Both are undefined if the file is not there, and throw if it cannot be read. */
  text(name: string): string | undefined;
  json(name: string): unknown;
  /** Of a file with a JSON value to a line that must be read whole. It is held to the limits of one document. */
  lines(name: string): string[];
};

export type Database = {
  path: string;
  /** Every table that it has, whether or not it may be read. */
  tables: ReadonlySet<string>;
  /** The files around it. */
  beside: Documents;
  /** Values are text, numbers, `Uint8Array` or null. */
  rows(sql: string, ...parameters: Array<string | number>): Iterable<Fields>;
};

type Reads<Store> = {
  /** Of the extracts: the format of a reader from `extractReader`. */
  format: Format;
  /** It is sealed. Raise it when the same store gives another extract. */
  version: number;
  /** The path of the file that a store is opened by. It is tried on every file in an agent's places or in a named folder. */
  files?: RegExp;
  /** Tells it from another agent's store of the same name or shape. */
  recognises?(store: Store): boolean;
  /** Whether it is right to find no conversation in it. Otherwise that is a gap, for a document, and for a database that has rows. */
  mayBeEmpty?(store: Store): boolean;
  /** The latest first, since those are kept in memory, and so stay as they were while the agent goes on writing. */
  conversations(store: Store): Iterable<Conversation>;
};

export type DocumentContainer = Reads<Documents> & {
  kind: 'documents';
  /** The paths of the other files that it reads, which are then no logs of their own, and are taken from an archive. */
  neighbours?: RegExp;
  /** How the document starts, without the spaces of pretty-printing, for a copy under another name. */
  start?: RegExp;
};

export type DatabaseContainer = Reads<Database> & {
  kind: 'sqlite';
  /** It must have the first list, and may have the second. SQLite refuses to read any other table, so a login cannot be reached. */
  tables: string[];
  optionalTables?: string[];
};

export type Container = DocumentContainer | DatabaseContainer;

/** A store that has been opened. `steadily` runs `read` again until the store has stayed the same for as long as that took. */
export type OpenStore = {
  container: Container;
  conversations: Conversation[];
  steadily<T>(read: () => T): {value: T; isSteady: boolean};
};

const tries = 6;

/** Runs `read` until `hasChanged` says that nothing was written meanwhile. A failure counts only then, since a write can cause one. */
export function steadily<T>(read: () => T, hasChanged: () => boolean) {
  for (let attempt = 1; ; attempt++) {
    try {
      const value = read();
      const isSteady = !hasChanged();
      if (isSteady || attempt === tries) return {value, isSteady};
    } catch (error) {
      if (attempt === tries || !hasChanged()) throw error;
    }

    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, attempt * 5);
  }
}
