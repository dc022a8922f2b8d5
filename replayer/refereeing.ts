import { RULE } from '../domain/ruling.ts'
import { type Hash, hashLine, sha256 } from '../events/hash.ts'
import { dataTextOf, type Event, parseLine, typeOfLine } from '../events/line.ts'
import { kindOfStream, studyIdOf } from '../events/names.ts'
import { checkCommitment, checkRevelation, isAttested } from '../ledger/attestation.ts'
import type { Batch, Piece } from '../ledger/batch.ts'
import type { Chain } from '../ledger/chain.ts'
import type { Chunk } from '../ledger/chunks.ts'
import { textOfPiece } from '../ledger/chunks.ts'
import { breachAt } from '../ledger/damage.ts'
import type { Study } from '../projections/study.ts'

/** What the referee that a plan names has signed. Whether to trust its key is the reader's choice. */
export interface Refereeing {
  readonly key: string
  /** Answers that it signed. */
  readonly attested: number
  /** Whether it has revealed its seeds and signed the outcome. */
  readonly isRevealed: boolean
  /** Whether its key may also write to the ledger, and so is no second party. */
  readonly isWriter: boolean
}

interface RefereedStudy {
  readonly study: Study
  commitment?: Hash
  outcome?: Hash
  attested: number
}

/** A commit to a world that has no receipt yet, with the hash of the answer that was attested. */
interface OpenCommit {
  readonly hash: Hash
  answer?: Hash
}

/** Checks a log's batches in order against the word of each study's referee, after the other rules. */
export class RefereeChecker {
  private readonly refereed = new Map<string, RefereedStudy>()
  /** By run, and then by rev. */
  private readonly open = new Map<string, Map<number, OpenCommit>>()

  constructor(
    private readonly chain: Chain,
    private readonly studies: ReadonlyMap<string, { readonly study: Study }>,
  ) {}

  visit(batch: Batch, chunk: Chunk): void {
    for (const piece of batch.pieces) {
      const kind = kindOfStream(piece.stream)
      if (kind === 'run/' ? !this.ownerOf(piece.stream) : kind === 'ledger' || kind === 'host/') continue
      const lines = textOfPiece(chunk, piece).split('\n')
      for (const [index, line] of lines.entries()) {
        const cause =
          kind === 'run/' ? this.checkRun(piece, line, piece.rev + index) : this.check(parseLine(line))
        if (cause) throw breachAt(piece, index, RULE.referee, cause)
      }
    }
  }

  summarize(id: string): Refereeing | undefined {
    const owner = this.refereed.get(id)
    if (!owner) return undefined
    const key = owner.study.plan.referee!
    const isWriter = [...this.chain.keys.values()].includes(key)
    return { key, attested: owner.attested, isRevealed: owner.outcome !== undefined, isWriter }
  }

  private ownerOf(run: string): RefereedStudy | undefined {
    return this.refereed.size === 0 ? undefined : this.refereed.get(this.chain.streams.get(run)?.study ?? '')
  }

  private check(event: Event): string | undefined {
    const { type, stream, data } = event
    if (type === 'attestation') return this.checkAttestation(event)
    if (type === 'referee.committed' || type === 'referee.revealed') return this.checkSeeds(event)
    if (type === 'study.frozen' && data.plan.referee !== undefined)
      this.refereed.set(studyIdOf(stream), { study: this.studies.get(studyIdOf(stream))!.study, attested: 0 })
    const owner = type === 'study.concluded' && this.refereed.get(studyIdOf(stream))
    return owner && owner.outcome !== data.outcome ? 'the referee has not signed this outcome' : undefined
  }

  private checkSeeds({
    type,
    stream,
    rev,
    data,
  }: Event<'referee.committed' | 'referee.revealed'>): string | undefined {
    const owner = this.refereed.get(stream.slice('referee/'.length))
    if (!owner) return 'no earlier plan of that name has a referee'
    if (rev !== (type === 'referee.committed' ? 0 : 1)) return 'a referee commits once, and then reveals once'
    if (type === 'referee.committed') {
      owner.commitment = data.commitment
      return checkCommitment(this.chain.origin, owner.study, data)
    }
    owner.outcome = data.outcome
    return checkRevelation(this.chain.origin, owner.study, owner.commitment!, data)
  }

  private checkAttestation({ stream, data }: Event<'attestation'>): string | undefined {
    const run = `run/${stream.slice('attestation/'.length)}`
    const commit = this.open.get(run)?.get(data.of)
    if (commit?.hash !== data.commit || commit.answer)
      return `it is not of an open commit of ${run} to a refereed world`
    if (data.key !== this.ownerOf(run)!.study.plan.referee || !isAttested(this.chain.origin, data))
      return 'it is not signed by the key in the plan'
    commit.answer = data.answer
    return undefined
  }

  private checkRun({ stream }: Piece, line: string, rev: number): string | undefined {
    const owner = this.ownerOf(stream)!
    const type = typeOfLine(line)
    if (!owner.commitment || owner.outcome)
      return "a refereed run lies between its referee's commitment and revelation"
    if (type === 'run.started') this.open.set(stream, new Map())
    const open = this.open.get(stream)!
    if (type === 'run.finished') this.open.delete(stream)
    if ((type === 'commit' || type === 'probe') && JSON.parse(line).data.world !== undefined)
      open.set(rev, { hash: hashLine(line) })
    if (type !== 'receipt') return undefined
    const { of } = JSON.parse(line).data
    const commit = open.get(of)
    if (!commit) return undefined
    open.delete(of)
    if (commit.answer !== sha256(dataTextOf(line))) return 'the referee has not signed this answer'
    owner.attested++
    return undefined
  }
}
