// SQLite's own WebAssembly build, over a file system that has one file and cannot write, lock or create.
import initialise, {type PreparedStatement, type Sqlite3Static} from '@sqlite.org/sqlite-wasm';
import wasmInBase64 from '#generated/sqlite-wasm';
import type {Fields} from '../../util/json-values.ts';
import {once} from '../../util/once.ts';
import {mostRecordBytes} from '../bytes/blocks.ts';
import type {OpenFile} from '../collection.ts';

/** A database as of one commit. */
export type Pages = Pick<OpenFile, 'read' | 'size'>;

const vfsName = 'evidence';

// Node has it, but only the browser's types declare it.
declare const WebAssembly: {Module: new (bytes: Uint8Array) => object; Instance: new (module: object, imports: object) => object};

async function start() {
  const quiet = () => {};
  // It would otherwise print each failed statement, over the screen.
  Object.assign(globalThis, {sqlite3ApiConfig: {debug: quiet, log: quiet, warn: quiet, error: quiet}});
  const module = new WebAssembly.Module(Buffer.from(wasmInBase64, 'base64'));
  return (initialise as (options: object) => Promise<Sqlite3Static>)({
    instantiateWasm: (imports: object, receive: (instance: object, module: object) => void) => receive(new WebAssembly.Instance(module, imports), module),
  });
}

function installVfs({capi, wasm, vfs}: Sqlite3Static, current: () => Pages) {
  const [io, system] = [new capi.sqlite3_io_methods(), new capi.sqlite3_vfs()];
  const usual = new capi.sqlite3_vfs(capi.sqlite3_vfs_find(null)) as unknown as Fields;
  Object.assign(io, {$iVersion: 1});
  Object.assign(system, {
    $iVersion: 1, $szOsFile: 16, $mxPathname: 64, $xRandomness: usual.$xRandomness, $xSleep: usual.$xSleep, $xCurrentTime: usual.$xCurrentTime,
  });
  const done = () => capi.SQLITE_OK;
  const refused = () => capi.SQLITE_READONLY;
  const answer = (pointer: number, value: number | bigint) => {
    wasm.poke(pointer, value as number, typeof value === 'bigint' ? 'i64' : 'i32');
    return capi.SQLITE_OK;
  };

  function xRead(_file: number, pointer: number, length: number, offset: bigint) {
    const into = wasm.heap8u().subarray(pointer, pointer + length);
    try {
      const read = current().read(into, Number(offset));
      into.fill(0, read);
      return read === length ? capi.SQLITE_OK : capi.SQLITE_IOERR_SHORT_READ;
    } catch {
      return capi.SQLITE_IOERR_READ;
    }
  }

  const ioMethods = {
    xRead, xClose: done, xSync: done, xLock: done, xUnlock: done, xWrite: refused, xTruncate: refused,
    xFileSize: (_file: number, pointer: number) => answer(pointer, BigInt(current().size())),
    xCheckReservedLock: (_file: number, pointer: number) => answer(pointer, 0),
    xFileControl: () => capi.SQLITE_NOTFOUND,
    xSectorSize: () => 4096,
    // Without this, SQLite would want a -wal and a -shm of its own.
    xDeviceCharacteristics: () => capi.SQLITE_IOCAP_IMMUTABLE,
  };
  const systemMethods = {
    xOpen: (_system: number, _name: number, file: number, flags: number) =>
      (flags & capi.SQLITE_OPEN_MAIN_DB ? answer(file, io.pointer) : capi.SQLITE_CANTOPEN),
    xDelete: refused,
    xAccess: (_system: number, _name: number, _flags: number, pointer: number) => answer(pointer, 0),
    xFullPathname: (_system: number, name: number, length: number, pointer: number) => wasm.cstrncpy(pointer, name, length) && capi.SQLITE_OK,
    xGetLastError: done,
  };
  vfs.installVfs({io: {struct: io, methods: ioMethods as never}, vfs: {struct: system, methods: systemMethods as never, name: vfsName}});
}

function faultOf({capi}: Sqlite3Static, error: unknown) {
  const {resultCode = 0, message} = error as {resultCode?: number; message: string};
  const causes: Record<number, string> = {
    [capi.SQLITE_CORRUPT]: 'the database is damaged or cut short',
    [capi.SQLITE_NOTADB]: 'it is no SQLite database, or is encrypted',
    [capi.SQLITE_IOERR]: 'the disk reported an error',
    [capi.SQLITE_TOOBIG]: 'a value is past the limit of 128 MiB',
  };
  const said = message.replace(/^SQLITE_\w+: sqlite3 result code \d+: /, '');
  return new Error(causes[resultCode & 0xFF] ?? `the database is not laid out as this version expects (${said})`, {cause: error});
}

function connect(sqlite: Sqlite3Static, mayRead: (table: string) => boolean) {
  const {capi, oo1} = sqlite;
  const database = new oo1.DB({filename: 'evidence', flags: 'r', vfs: vfsName});
  database.exec('pragma temp_store = memory; pragma trusted_schema = off');
  capi.sqlite3_limit(database, capi.SQLITE_LIMIT_LENGTH, mostRecordBytes);
  const isAllowed = (action: number, table: unknown) => action === capi.SQLITE_SELECT || action === capi.SQLITE_FUNCTION
    || (action === capi.SQLITE_READ && (table === 'sqlite_master' || mayRead(String(table))));
  capi.sqlite3_set_authorizer(database, (_, action, table) => (isAllowed(action, table) ? capi.SQLITE_OK : capi.SQLITE_DENY), 0);

  const idle = new Map<string, PreparedStatement>();
  const columnsOf = new Map<string, string[]>();
  function* rows(sql: string, parameters: Array<string | number>) {
    let statement = idle.get(sql);
    idle.delete(sql);
    try {
      statement ??= database.prepare(sql);
      if (parameters.length > 0) statement.bind(parameters);
      const columns = columnsOf.get(sql) ?? statement.getColumnNames();
      columnsOf.set(sql, columns);
      while (statement.step()) {
        yield Object.fromEntries(statement.get([]).map((value, index) => [columns[index]!, typeof value === 'bigint' ? Number(value) : value]));
      }

      idle.set(sql, statement.reset());
    } catch (error) {
      throw faultOf(sqlite, error);
    } finally {
      if (idle.get(sql) !== statement) statement?.finalize();
    }
  }

  return {rows, close: () => database.close()};
}

/** Resolves to the one way to query. Only the latest pages stay connected, so memory does not grow with the number of databases. */
export const loadSqlite = once(async () => {
  const sqlite = await start();
  let latest: {pages: Pages; mayRead: unknown; connection?: ReturnType<typeof connect>} | undefined;
  installVfs(sqlite, () => latest!.pages);
  return (pages: Pages, mayRead: (table: string) => boolean, sql: string, parameters: Array<string | number>): Iterable<Fields> => {
    if (latest?.pages !== pages || latest.mayRead !== mayRead) {
      latest?.connection?.close();
      latest = {pages, mayRead};
    }

    try {
      latest.connection ??= connect(sqlite, mayRead);
    } catch (error) {
      throw faultOf(sqlite, error);
    }

    return latest.connection.rows(sql, parameters);
  };
});
