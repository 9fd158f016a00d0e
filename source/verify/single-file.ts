import type {RecordFiles} from './record-files.ts';
import type {RandomAccess} from './zip.ts';

/** A zip's content, or else a record of that one file, listed under `path`. */
export async function openSingleFile(source: RandomAccess, path: string, stream: RecordFiles['stream']): Promise<RecordFiles> {
  const [first, second] = await source.read(0, Math.min(2, source.size));
  if ((first === 0x50 && second === 0x4B) || /\.zip$/i.test(path)) return (await import('./zip.ts')).openZip(source);
  return {name: source.name, entries: new Map([[path, {type: 'file', bytes: source.size}]]), stream};
}
