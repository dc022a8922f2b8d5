// What a referee signs, and the streams that hold its word.

import { isSignedBy, sha256 } from '#primitives'
import { canonicalize } from '../events/canonical.ts'
import type { Hash } from '../events/hash.ts'
import type { Plan } from '../events/plan.ts'
import type { DataOf } from '../events/types.ts'

/** For each listed seed, the one that the world gets in its place. */
export type SecretSeeds = Readonly<Record<string, string>>

export function refereeStream(studyId: string): string {
  return `referee/${studyId}`
}

/** One for each run, so that a receipt file need hold nothing of another. */
export function attestationStream(runStream: string): string {
  return `attestation/${runStream.slice('run/'.length)}`
}

export function commitmentOf(salt: string, seeds: SecretSeeds): Hash {
  return sha256(`antelog/seeds/1\n${salt}\n${canonicalize(seeds)}\n`)
}

/** What a `referee.committed` event's `sig` signs. `freeze` is the hash of the `study.frozen`. */
export function commitmentText(origin: string, freeze: Hash, commitment: Hash): string {
  return `antelog/commitment/1\n${origin}\n${freeze}\n${commitment}\n`
}

/** What an `attestation` event's `sig` signs. `answer` is the SHA-256 of the receipt's canonical data. */
export function attestationText(origin: string, commit: Hash, answer: Hash): string {
  return `antelog/attestation/1\n${origin}\n${commit}\n${answer}\n`
}

/** What a `referee.revealed` event's `sig` signs. */
export function revelationText(origin: string, commitment: Hash, outcome: Hash): string {
  return `antelog/revelation/1\n${origin}\n${commitment}\n${outcome}\n`
}

export function isAttested(origin: string, { key, commit, answer, sig }: DataOf<'attestation'>): boolean {
  return isSignedBy(key, attestationText(origin, commit, answer), sig)
}

/** A frozen study whose plan names a referee. */
interface Refereed {
  readonly hash: Hash
  readonly plan: Plan
}

/** The cause why this is not the word of the study's referee, if it is not. */
export function checkCommitment(
  origin: string,
  study: Refereed,
  data: DataOf<'referee.committed'>,
): string | undefined {
  if (isSignedBy(study.plan.referee!, commitmentText(origin, study.hash, data.commitment), data.sig))
    return undefined
  return 'the commitment is not signed by the key in the plan'
}

export function checkRevelation(
  origin: string,
  { plan }: Refereed,
  commitment: Hash,
  { seeds, salt, outcome, sig }: DataOf<'referee.revealed'>,
): string | undefined {
  if (commitmentOf(salt, seeds) !== commitment) return 'the seeds are not those that the referee committed to'
  if (!Object.values(plan.seeds).every((listed) => listed.every((seed) => Object.hasOwn(seeds, seed))))
    return 'a listed seed has no secret one'
  if (isSignedBy(plan.referee!, revelationText(origin, commitment, outcome), sig)) return undefined
  return 'the revelation is not signed by the key in the plan'
}
