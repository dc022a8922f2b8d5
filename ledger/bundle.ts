import { createWriteStream, existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { ZipFile } from 'yazl'
import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import { writeOutput } from './aside.ts'
import { readBlob } from './blobs.ts'
import { type Chain, checkpointOf, emptyChain } from './chain.ts'
import { readLineChunks } from './chunks.ts'
import { formatCheckpoint } from './note.ts'
import { type Cursor, START, type Store } from './store.ts'
import { isBundle } from './stores/bundle/store.ts'
import { mostUnpackedBytes } from './stores/bundle/zip.ts'
import { blobPath, GIT_FILES } from './stores/files.ts'
import { segmentName } from './stores/segments.ts'
import { Walk } from './walk.ts'
import { readWithdrawals } from './withdrawal.ts'

export interface Bundled {
  readonly path: string
  readonly origin: string
  readonly events: number
  readonly blobs: number
  /** Blobs that were withdrawn, and are left out. */
  readonly withdrawn: number
  readonly bytes: number
  readonly checkpoint: string
}

/** Files by name. Each is read only when its turn comes. */
type Files = Map<string, () => Iterable<Buffer>>

/** A reader unpacks a whole segment to reach one line, so these are smaller than a folder's. */
const SEGMENT_BYTES = 1024 * 1024
/** With no time of its own, one ledger always packs to the same bytes. */
const FILE_OPTIONS = { mtime: new Date(2000, 0, 1), mode: 0o100644, forceDosTimestamp: true }
const COMPRESSION_LEVEL = 4

/** Packs the sealed log, its last seal, and the blobs that it refers to. Nothing else of the folder can get in. */
export async function writeBundle(store: Store, output: string): Promise<Bundled> {
  const path = checkOutput(store, output)
  const { chain, cuts, blobs } = survey(store)
  const withdrawals = readWithdrawals(store, chain.cursor)
  const kept = [...blobs].filter((hash) => !withdrawals.has(hash))
  const checkpoint = formatCheckpoint(checkpointOf(chain))
  const files: Files = new Map()
  for (const [name, text] of Object.entries({ checkpoint, ...GIT_FILES }))
    files.set(name, () => [Buffer.from(text)])
  for (const [at, from] of cuts.slice(0, -1).entries()) {
    files.set(`log/${segmentName(from.position)}`, function* () {
      for (const { bytes } of readLineChunks(store, from, cuts[at + 1]!.offset)) yield bytes
    })
  }
  for (const hash of kept) files.set(blobPath(hash), () => [readBlob(store, hash)])

  // A seal may be handed out only once it is durable.
  store.sync()
  await writeOutput(path, async (aside) => {
    const unpacked = await pack(files, aside, COMPRESSION_LEVEL)
    // A reader would take a ledger that packs this well for an attack on its memory.
    if (unpacked > mostUnpackedBytes(statSync(aside).size)) await pack(files, aside, 0)
  })
  const counts = { events: chain.cursor.position, blobs: kept.length, withdrawn: blobs.size - kept.length }
  return { path, origin: chain.origin, ...counts, bytes: statSync(path).size, checkpoint }
}

/** Checks every line and seal, and finds where to cut the segments and which blobs are referred to. */
function survey(store: Store): { chain: Chain; cuts: Cursor[]; blobs: Set<Hash> } {
  const [chain, cuts, blobs] = [emptyChain(), [START], new Set<Hash>()]
  new Walk(store, chain, {
    deep: true,
    visit(batch) {
      for (const { hash } of batch.blobs) blobs.add(hash)
      if (chain.cursor.offset - cuts.at(-1)!.offset >= SEGMENT_BYTES) cuts.push(chain.cursor)
    },
  }).finish()
  if (cuts.at(-1)!.offset < chain.cursor.offset) cuts.push(chain.cursor)
  return { chain, cuts, blobs }
}

/** Returns the bytes that the zip unpacks to. */
async function pack(files: Files, path: string, compressionLevel: number): Promise<number> {
  const zip = new ZipFile()
  const output = zip.outputStream as Readable
  const fail = (error: Error): unknown => output.destroy(error)
  let unpacked = 0
  function* counted(read: () => Iterable<Buffer>): Generator<Buffer> {
    for (const bytes of read()) {
      unpacked += bytes.length
      yield bytes
    }
  }
  for (const [name, read] of files) {
    zip.addReadStreamLazy(name, { ...FILE_OPTIONS, compressionLevel }, (give) =>
      give(null, Readable.from(counted(read)).on('error', fail)),
    )
  }
  zip.on('error', fail)
  zip.end()
  await pipeline(output, createWriteStream(path, { flush: true }))
  return unpacked
}

function checkOutput(store: Store, output: string): string {
  const refuse = (cause: string): never => {
    throw new AntelogError('bad-input', `cannot write the bundle to ${output}: ${cause}. Name another file`)
  }
  if (!existsSync(dirname(resolve(output)))) refuse('its folder does not exist')
  const path = existsSync(output)
    ? realpathSync(output)
    : join(realpathSync(dirname(resolve(output))), basename(output))
  if (existsSync(path) && !isBundle(path)) refuse('something that is not a zip is there')
  if (`${path}${sep}`.startsWith(`${store.location}${sep}`)) refuse('that is in the ledger itself')
  return path
}
