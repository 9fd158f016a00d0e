import {sha256Hex} from '#sha256';
import type {RecordStore} from '../collect/record-store.ts';
import type {Attachments} from '../evidence/event.ts';
import {baseName} from '../evidence/paths.ts';
import type {Source} from '../evidence/source.ts';
import {readerOf} from '../readers/index.ts';

const mostHeldBytes = 64 * 2 ** 20;

export function createAttachments(all: readonly Source[], store: RecordStore): Attachments {
  const sources = all.filter(({format}) => !readerOf(format));
  const outputs = new Map<string, Source>();
  for (const source of sources.filter(({format}) => format === 'tool-output' || format === 'task-output')) {
    for (const session of [source.session, undefined]) outputs.set(`${source.host} ${session} ${baseName(source.path)}`, source);
  }

  function read({index, bytes, sha256}: Source) {
    const content = bytes <= mostHeldBytes ? store.read(index, 0, bytes) : undefined;
    return content && sha256Hex(content) === sha256 ? content : undefined;
  }

  return {
    sources,
    read,
    fullOutput({text, outputFile, host, session, outcome}) {
      const name = baseName(outputFile ?? '');
      const source = outputs.get(`${host} ${session} ${name}`) ?? outputs.get(`${host} undefined ${name}`);
      const output = source && read(source)?.toString();
      if (output === undefined) return text;
      return outcome === 'background' ? `${text}\n${output}` : output;
    },
  };
}
