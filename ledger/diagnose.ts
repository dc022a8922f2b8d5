import type { AntelogError } from '../events/errors.ts'
import type { Chain } from './chain.ts'
import { damageAt } from './damage.ts'
import { findBrokenLink, type StreamEnd } from './links.ts'
import { scanChunk } from './scan.ts'

const MOST_SUSPECTS = 8

/** Names the first thing wrong in `rest`, the bytes after the chain's last whole batch. */
export function diagnose(chain: Chain, rest: Buffer): AntelogError {
  const first = chain.cursor.position
  const [batch] = scanChunk({ ...chain.cursor, bytes: rest }, true)
  if (!batch) return damageAt(first, 'the line is cut short')

  const ends = new Map<string, StreamEnd>()
  const freezes = new Map(chain.freezes)
  for (const piece of batch.pieces) {
    const broken = findBrokenLink(ends.get(piece.stream) ?? chain.streams.get(piece.stream), piece, freezes)
    if (broken) {
      // The seal before this batch vouches for every line but itself.
      const isSuspect = broken.suspect !== undefined && broken.suspect >= first - 1
      const cause = isSuspect ? `at position ${piece.position}, ${broken.cause}` : broken.cause
      return damageAt(isSuspect ? broken.suspect! : piece.position, cause)
    }
    if (piece.type === 'study.frozen') freezes.set(piece.hash, piece.stream)
    ends.set(piece.stream, {
      length: piece.rev + piece.count,
      hash: piece.hash,
      position: piece.position + piece.count - 1,
    })
  }
  const { fault, seal, leaves } = batch
  if (fault) return damageAt(fault.position, fault.cause)
  if (!seal)
    return damageAt(leaves.end, `the log breaks off here, with no seal over positions ${first} and on`)
  if (seal.size !== leaves.end) {
    return damageAt(
      leaves.end,
      `this seal belongs at position ${seal.size}: lines from position ${first} on were dropped or added`,
    )
  }
  // A change to any other line would have broken the link from the event after it.
  const suspects = [...ends.values()].map(({ position }) => position).sort((a, b) => a - b)
  const listed = suspects.slice(0, MOST_SUSPECTS).join(', ') + (suspects.length > MOST_SUSPECTS ? ', …' : '')
  const cause = `the seal's root is not that of the lines before it: one at position ${listed} was changed, or lines from position ${first} on were moved`
  return damageAt(leaves.end, cause)
}

/** Why a ledger's own `checkpoint` cannot be read. */
export function describeBadNote(note: string | undefined): string {
  if (note?.includes('<<<<<<< '))
    return 'holds a merge conflict. Two histories of a ledger cannot be joined: run "git merge --abort", and keep one'
  const state =
    note === undefined
      ? 'is missing'
      : note.includes('\r')
        ? 'has had its line ends changed'
        : 'is not a signed note'
  return `${state}, so nothing shows where the log should end`
}
