// What a person chose or dropped, as a record.
import {withCommas} from '../evidence/text.ts';
import {piecesOf, RecordFault} from '../verify/read.ts';
import {mostEntries, type RecordFiles} from '../verify/record-files.ts';
import {openSingleFile} from '../verify/single-file.ts';

export type Choice = {name: string; open(): Promise<RecordFiles>};

const streamOf = (file: Blob, from = 0) => piecesOf(file.slice(from).stream());

export const singleFile = (file: File): Choice => ({
  name: file.name,
  open: async () => openSingleFile(
    {name: file.name, size: file.size, read: async (offset, length) => new Uint8Array(await file.slice(offset, offset + length).arrayBuffer())},
    file.name,
    (_, from) => streamOf(file, from),
  ),
});

const recordOf = (name: string, files: ReadonlyMap<string, File>): RecordFiles => ({
  name,
  entries: new Map([...files].map(([path, {size}]) => [path, {type: 'file', bytes: size}])),
  stream: (path, from) => streamOf(files.get(path)!, from),
});

/** The files of a folder picker, whose paths begin with the folder's name. */
export function pickedFolder(files: readonly File[]): Choice {
  const name = files[0]!.webkitRelativePath.split('/')[0]!;
  return {name, open: async () => recordOf(name, new Map(files.map(file => [file.webkitRelativePath.slice(name.length + 1), file])))};
}

async function* childrenOf(folder: FileSystemDirectoryEntry) {
  const reader = folder.createReader();
  const next = async () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  // Browsers hand them over a hundred at a time.
  for (let entries = await next(); entries.length > 0; entries = await next()) yield* entries;
}

async function readFolder(root: FileSystemDirectoryEntry) {
  const files = new Map<string, File>();
  const folders = [root];
  for (const folder of folders) {
    for await (const entry of childrenOf(folder)) {
      if (entry.isDirectory) folders.push(entry as FileSystemDirectoryEntry);
      else files.set(entry.fullPath.slice(root.fullPath.length + 1), await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)));
      if (files.size + folders.length > mostEntries) throw new RecordFault(`The folder holds more than ${withCommas(mostEntries)} entries.`);
    }
  }

  return recordOf(root.name, files);
}

/** Undefined unless exactly one file or folder was dropped. */
export function dropped({items}: DataTransfer): Choice | undefined {
  const [item, ...others] = [...items].filter(({kind}) => kind === 'file');
  if (!item || others.length > 0) return undefined;
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? {name: entry.name, open: async () => readFolder(entry as FileSystemDirectoryEntry)} : singleFile(item.getAsFile()!);
}
