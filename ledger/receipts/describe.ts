import { canonicalize } from '../../events/canonical.ts'
import { shorten } from '../../events/text.ts'
import { type EvidenceReport, type Judged, notShown, reportOf, shown } from '../statements.ts'
import type { CheckedReceipt, ProvedAnswer, ProvedEvent } from './check.ts'

export interface ReceiptTrust {
  /** The public key of a referee that the reader trusts. */
  readonly referee?: string
  /** Whether the receipt's checkpoint is one that the reader kept. */
  readonly isAnchored?: boolean
}

/** A checked receipt in plain words. Its texts hold recorded values, so a page must escape them. */
export interface ReceiptStory extends EvidenceReport {
  /** What happened, in order. */
  readonly steps: readonly string[]
}

const LONGEST_VALUE = 200

export function describeReceipt(receipt: CheckedReceipt, trust: ReceiptTrust = {}): ReceiptStory {
  const { origin, checkpoint, events, answers } = receipt
  const report = reportOf([
    shown(
      'included',
      `these events are among the first ${checkpoint.size} of ${origin}, as signed by its key`,
    ),
    ...answers.flatMap((answer) => [orderOf(answer), refereeOf(answer, trust.referee)]),
    trust.isAnchored
      ? shown('anchored', 'they lie under the checkpoint that you gave')
      : notShown(
          'anchored',
          "that the key's holder has signed no other history, or when this one was written",
        ),
    notShown('rest', 'that the rest of the ledger keeps the rules, or that the run repeats: audit a bundle'),
  ])
  return { steps: events.map((event) => `position ${event.position}: ${tell(event)}`), ...report }
}

function tell({ type, name, data }: ProvedEvent): string {
  switch (type) {
    case 'ledger.created':
      return `the ledger was created with the key ${data.key}`
    case 'key.added':
      return `the key ${data.key} was admitted`
    case 'seal':
      return 'everything before was sealed'
    case 'commit':
    case 'probe':
      return `the ${type === 'commit' ? 'action' : type} ${brief(data.action)} was committed, as ${name}`
    case 'attestation':
      return `the key ${data.key} signed a commit and its answer, as ${name}`
    case 'receipt': {
      if (data.uncertain) return `it was closed with no known answer, as ${name}`
      const answer = data.error ? `with the error ${brief(data.error)}` : brief(data.consequence)
      return `it was answered ${answer}, as ${name}`
    }
    default:
      return `the ${type} ${brief(data)} was recorded, as ${name}`
  }
}

function orderOf({ seal }: ProvedAnswer): Judged {
  return seal === undefined
    ? notShown('sealed', 'the commit stands before its answer, but this file holds no seal between them')
    : shown('sealed', 'the action was committed, then sealed, then answered')
}

function refereeOf({ referee }: ProvedAnswer, trusted: string | undefined): Judged {
  if (referee === undefined)
    return notShown('refereed', 'no referee signed this answer, so the author could have known it beforehand')
  return referee === trusted
    ? shown('refereed', 'the referee that you trust signed this commit and this answer')
    : notShown('refereed', `the key ${referee} signed this answer: if you trust it, name it with --referee`)
}

function brief(value: unknown): string {
  return shorten(canonicalize(value ?? null), LONGEST_VALUE)
}
