/** We cannot go on. Bad evidence and failed checks are results, never errors. */
export class DeposeError extends Error {
  readonly code: string;
  readonly remedy: string;

  constructor({code, message, remedy, cause}: {code: string; message: string; remedy: string; cause?: unknown}) {
    super(message, {cause});
    this.code = code;
    this.remedy = remedy;
  }
}

export const usageError = (message: string, remedy: string) => new DeposeError({code: 'usage', message, remedy});

export const errorCode = (error: unknown) => (error as {code?: string} | undefined)?.code;

export const isSystemError = (error: unknown) => error instanceof Error && 'syscall' in error;

const systemCauses: Record<string, string> = {
  ENOENT: 'it does not exist',
  EACCES: 'permission was denied',
  EPERM: 'permission was denied',
  ELOOP: 'it is a loop of symbolic links',
  ENOTDIR: 'part of its path is not a folder',
  ENAMETOOLONG: 'its name is too long',
  EISDIR: 'it is a folder',
  EEXIST: 'it already exists',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  EIO: 'the disk reported an error',
};

/** Why something failed, as a clause that can follow "because". */
export function causeOf(error: unknown) {
  const code = errorCode(error) ?? '';
  // A recursive mkdir reports most of its failures as ENOENT.
  if (code === 'ENOENT' && (error as {syscall?: string}).syscall === 'mkdir') {
    return 'a folder cannot be made there, as on a disk that is read-only or full, or behind a broken link';
  }

  return systemCauses[code] ?? (error instanceof Error ? error.message : String(error));
}

/** For a look whose failure tells nothing, and must not cost the rest. */
export function quietly<T>(look: () => T) {
  try {
    return look();
  } catch {
    return undefined;
  }
}
