// Bytes of any size, as a stream of pieces. They count as present only once the last piece is.
import { randomUUID } from 'node:crypto'
import { START } from '@kurrent/kurrentdb-client'
import type { Stored, Streams } from './streams.ts'

const PIECE_BYTES = 512 * 1024
const PIECES_PER_READ = 8

interface Place {
  readonly piece: number
  readonly pieces: number
}

/** Goes on from wherever an earlier try, or another writer of the same bytes, has come. */
export async function writePieces(streams: Streams, stream: string, bytes: Buffer): Promise<void> {
  const pieces = Math.max(1, Math.ceil(bytes.length / PIECE_BYTES))
  let last: Pick<Stored<Place>, 'revision' | 'metadata'> | undefined = await streams.last<Place>(stream)
  for (let piece = nextPiece(last); piece < pieces; piece = nextPiece(last)) {
    const data = bytes.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES)
    const metadata = { piece, pieces }
    const revision = await streams.append(stream, last?.revision, [
      { id: randomUUID(), type: 'blob.piece', data, metadata },
    ])
    last = revision === undefined ? await streams.last<Place>(stream) : { revision, metadata }
    streams.onProgress()
  }
}

export async function readPieces(streams: Streams, stream: string): Promise<Buffer | undefined> {
  const parts: Buffer[] = []
  for (let fromRevision: bigint | typeof START = START; ;) {
    const events = await streams.read<Place>(stream, { fromRevision, maxCount: PIECES_PER_READ })
    if (!events?.length) return undefined
    for (const { data, metadata } of events) {
      if (metadata?.piece !== parts.length) return undefined
      if (parts.push(data) === metadata.pieces) return Buffer.concat(parts)
    }
    streams.onProgress()
    fromRevision = BigInt(events.at(-1)!.revision + 1)
  }
}

function nextPiece(last: Pick<Stored<Place>, 'metadata'> | undefined): number {
  return (last?.metadata?.piece ?? -1) + 1
}
