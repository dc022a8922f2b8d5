import { execFileSync } from 'node:child_process'
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { inflateRawSync } from 'node:zlib'
import { AntelogError, messageOf } from '../../../events/errors.ts'
import { formatBytes, LIMITS } from '../../../events/limits.ts'
import { builtFile } from '../../built.ts'
import { errorCodeOf } from '../file-calls.ts'

export interface ZipEntry {
  readonly name: string
  /** Where its packed bytes lie in the file. */
  readonly start: number
  readonly compressedSize: number
  readonly size: number
  readonly isDeflated: boolean
}

export type Listing = { readonly entries: readonly ZipEntry[] } | { readonly fault: string }

/** A zip of this size may unpack to that many bytes. A log packs about four to one, since hashes do not pack. */
export function mostUnpackedBytes(zipBytes: number): number {
  return LIMITS.batchBytes + LIMITS.bundleExpansion * zipBytes
}

/** A zip whose files are read one at a time into memory, and never written out. */
export class Zip {
  readonly entries = new Map<string, ZipEntry>()
  private descriptor: number | undefined

  constructor(private readonly path: string) {
    const listing: Listing = JSON.parse(
      execFileSync(process.execPath, [fileURLToPath(builtFile('zip-lister.js')), path], {
        encoding: 'utf8',
        maxBuffer: Infinity,
      }),
    )
    if ('fault' in listing) throw refuseBundle(path, listing.fault)
    for (const entry of listing.entries) {
      if (this.entries.has(entry.name)) throw refuseBundle(path, `it holds ${entry.name} twice`)
      this.entries.set(entry.name, entry)
    }
    const unpacked = listing.entries.reduce(
      (sum, { size, compressedSize }) => sum + Math.max(size, compressedSize),
      0,
    )
    if (unpacked <= mostUnpackedBytes(fstatSync(this.opened()).size)) return
    this.close()
    const cause = `it would unpack to ${formatBytes(unpacked)}, over ${LIMITS.bundleExpansion} times its size`
    throw refuseBundle(path, cause, 'over-limit')
  }

  /** Unpacks no more than the size that the entry declares. */
  read({ name, start, compressedSize, size, isDeflated }: ZipEntry, mostBytes: number): Buffer {
    if (size > mostBytes || compressedSize > 1.1 * mostBytes)
      throw refuseBundle(this.path, `${name} is larger than ${formatBytes(mostBytes)}`, 'over-limit')
    try {
      const packed = Buffer.allocUnsafeSlow(compressedSize)
      if (readSync(this.opened(), packed, 0, compressedSize, start) < compressedSize)
        throw new Error('it is cut short')
      const bytes = isDeflated
        ? inflateRawSync(packed, { maxOutputLength: Math.max(1, size), chunkSize: Math.max(64, size + 1) })
        : packed
      if (bytes.length !== size) throw new Error('it is not of the size that the zip declares')
      return bytes
    } catch (error) {
      const cause =
        errorCodeOf(error) === 'ERR_BUFFER_TOO_LARGE'
          ? 'it is larger than the zip declares'
          : messageOf(error)
      throw refuseBundle(this.path, `${name} cannot be unpacked (${cause})`)
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor)
    this.descriptor = undefined
  }

  private opened(): number {
    this.descriptor ??= openSync(this.path, 'r')
    return this.descriptor
  }
}

export function refuseBundle(
  path: string,
  cause: string,
  code: 'bad-input' | 'over-limit' = 'bad-input',
): AntelogError {
  return new AntelogError(
    code,
    `${path} is refused as a bundle: ${cause.replace(/\.$/, '')}. Ask for one made by "antelog bundle"`,
  )
}
