import fs from 'node:fs'

export function errorCodeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? ''
}

/** Unlike `existsSync`, it throws where it cannot tell: a file that cannot be reached is not thereby missing. */
export function isPresent(path: string): boolean {
  try {
    return fs.statSync(path, { throwIfNoEntry: false }) !== undefined
  } catch (error) {
    if (errorCodeOf(error) === 'ENOTDIR') return false
    throw error
  }
}

/** For a file with nothing left to sync. Its descriptor is freed even where closing reports an error. */
export function closeQuietly(descriptor: number, disk: Pick<typeof fs, 'closeSync'> = fs): void {
  try {
    disk.closeSync(descriptor)
  } catch {
    // See above.
  }
}
