// What a person chose or dropped, as files to verify.
import {piecesOf} from '../util/streams.ts';
import {refuseTooManyEntries, type FileSet, type RandomAccess} from '../verify/file-set.ts';
import {packManifest} from '../verify/receipt-formats.ts';
import {isBundle} from '../verify/verify-file-set.ts';

/** `caveat` says what the browser may have left out. */
export type Folder = {name: string; files: ReadonlyMap<string, File>; caveat?: string};
export type Chosen = File | Folder;

const hiddenNames = 'In a dropped folder the browser hides some files: desktop.ini, shortcuts, and names with a colon or backslashes. '
  + 'To check those too, choose the folder with its button, or give the zip.';

export const caveatOf = (chosen: Chosen) => (chosen instanceof File ? '' : chosen.caveat ?? '');

export const randomAccessTo = (file: File, name = file.name): RandomAccess => ({
  name,
  size: file.size,
  read: async (offset, length) => new Uint8Array(await file.slice(offset, offset + length).arrayBuffer()),
});

export const fileSetOf = ({name, files}: Folder): FileSet => ({
  name,
  entries: new Map([...files].map(([path, {size}]) => [path, {type: 'file', bytes: size}])),
  stream: (path, from = 0) => piecesOf(files.get(path)!.slice(from).stream()),
});

/** The files of a folder picker, whose paths begin with the folder's name. */
export function pickedFolder(files: readonly File[]): Folder {
  const name = files[0]?.webkitRelativePath.split('/')[0] ?? 'An empty folder';
  return {name, files: new Map(files.map(file => [file.webkitRelativePath.slice(name.length + 1), file]))};
}

/** A file, or a folder's children. */
type Child = {name: string} & ({file(): Promise<File>} | {children(): AsyncIterable<Child>});

const fromHandle = (handle: FileSystemHandle): Child => (handle instanceof FileSystemDirectoryHandle
  ? {
    name: handle.name,
    async * children() {
      for await (const child of handle.values()) yield fromHandle(child);
    },
  }
  : {name: handle.name, file: async () => (handle as FileSystemFileHandle).getFile()});

async function* childrenOf(folder: FileSystemDirectoryEntry) {
  const reader = folder.createReader();
  const next = async () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries = await next(); entries.length > 0; entries = await next()) yield* entries.map(entry => fromEntry(entry));
}

const fromEntry = (entry: FileSystemEntry): Child => (entry.isDirectory
  ? {name: entry.name, children: () => childrenOf(entry as FileSystemDirectoryEntry)}
  : {name: entry.name, file: async () => new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))});

async function readFolder(root: Child, caveat: string | undefined): Promise<Folder> {
  const files = new Map<string, File>();
  const found: Array<[path: string, child: Child]> = [['', root]];
  for (const [path, child] of found) {
    if ('file' in child) files.set(path.slice(1), await child.file());
    else for await (const inner of child.children()) found.push([`${path}/${inner.name}`, inner]);
    refuseTooManyEntries(found.length);
  }

  return {name: root.name, files, caveat};
}

/** Everything is taken from the item before the first wait, after which the browser withdraws it. */
async function chosenOf(item: DataTransferItem): Promise<Chosen> {
  const entry = item.webkitGetAsEntry();
  if (!entry?.isDirectory) return item.getAsFile()!;
  // Chromium refuses to read entries for a page that was opened from disk, and only Chromium has handles.
  const handle = (item as {getAsFileSystemHandle?(): Promise<FileSystemHandle>}).getAsFileSystemHandle?.();
  return readFolder(handle ? fromHandle(await handle) : fromEntry(entry), handle && hiddenNames);
}

/** Someone who opens a bundle's or a pack's folder and drags all that is in it means the whole. */
function asOneFolder(chosen: readonly Chosen[]): Folder | undefined {
  const folders = chosen.filter((each): each is Folder => !(each instanceof File));
  const files = new Map(chosen.flatMap((each): Array<[string, File]> =>
    (each instanceof File ? [[each.name, each]] : Array.from(each.files, ([path, file]) => [`${each.name}/${path}`, file]))));
  const whole = {name: 'The dropped files', files, caveat: folders[0]?.caveat};
  return chosen.length > 1 && folders.length > 0 && (isBundle(fileSetOf(whole)) || files.has(packManifest)) ? whole : undefined;
}

export async function dropped({items}: DataTransfer) {
  const chosen = await Promise.all([...items].filter(({kind}) => kind === 'file').map(async item => chosenOf(item)));
  const whole = asOneFolder(chosen);
  return whole ? [whole] : chosen;
}
