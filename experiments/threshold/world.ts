// The only code that knows a scored threshold. It answers probes, applies interventions and judges the episode.
import { createRandom, type World, type WorldContext } from 'antelog'
import {
  type Action,
  answerProbe,
  type Bit,
  drawSource,
  EVERY_THRESHOLD,
  type Interval,
  narrow,
  sizeOf,
  THRESHOLDS,
} from './task.ts'

/** What the world does to an episode. With none of these, it does as it is asked. */
export interface Intervention {
  /** Each probe is answered for another threshold, from a fresh permutation at each step. */
  readonly shuffled?: boolean
  readonly firstBit?: Bit
  readonly firstProbe?: number
  /** After this many probes, the next is replaced by a halt. */
  readonly haltAfter?: number
}

export type Move = Action & {
  /** The decoded packet from which the action was chosen, for the world to judge. */
  readonly meaning?: Interval
  /** What to answer if the probe is replaced by a halt. */
  readonly fallback?: number
}

/** The probe that was made and its answer, or null where the episode is over. */
export type Reply = { readonly probe: number; readonly bit: Bit } | null

/** Stands in a metric for a probe, a bit or a bound that the episode never came to. */
const NONE = -1

export function hiddenThreshold({
  seed,
  episode,
  args,
  annotate,
  metric,
}: WorldContext<'', unknown, Intervention>): World<Move, Reply, never, never, { source: number[] }> {
  // A block of 16 episodes meets each threshold once, in an order of its own.
  const block = createRandom(seed, 'thresholds').stream(String(episode.trial), String(episode.variant))
  const threshold = block.shuffle(THRESHOLDS)[Number(episode.slot)]!
  const moves: Move[] = []
  const bits: Bit[] = []
  const faults = { ambiguousHalts: 0, actionsAfterHalt: 0, untruthfulPackets: 0, stalls: 0 }
  let versionSpace = EVERY_THRESHOLD
  let answer: number | undefined

  function judgePacket(meaning: Interval, before: Interval | undefined): void {
    if (threshold < meaning[0] || threshold > meaning[1]) faults.untruthfulPackets++
    if (before && sizeOf(meaning) >= sizeOf(before)) faults.stalls++
  }

  function halt(given: number): Reply {
    answer = given
    if (sizeOf(versionSpace) > 1) faults.ambiguousHalts++
    return null
  }

  function respond(proposed: number): Reply {
    const isFirst = bits.length === 0
    const probe = (isFirst ? args.firstProbe : undefined) ?? proposed
    const trueBit = answerProbe(threshold, probe)
    const standIn = args.shuffled ? block.stream(bits.length).shuffle(THRESHOLDS)[threshold]! : threshold
    const bit = (isFirst ? args.firstBit : undefined) ?? answerProbe(standIn, probe)
    if (args.shuffled || (isFirst && (args.firstProbe ?? args.firstBit) !== undefined))
      annotate({ executed: { probe, bit, trueBit } })

    const narrowed = narrow(versionSpace, probe, trueBit)
    if (sizeOf(narrowed) === sizeOf(versionSpace)) faults.stalls++
    versionSpace = narrowed
    bits.push(bit)
    return { probe, bit }
  }

  return {
    // One source for all 16 thresholds, so that it says nothing about any.
    observe: () => ({ source: drawSource(createRandom(seed, 'source')) }),
    step(move) {
      if (answer !== undefined) {
        faults.actionsAfterHalt++
        return null
      }
      if (move.meaning) judgePacket(move.meaning, moves.at(-1)?.meaning)
      moves.push(move)
      if ('halt' in move) return halt(move.halt)
      if (bits.length !== args.haltAfter) return respond(move.probe)
      annotate({ executed: { halt: move.fallback } })
      return halt(move.fallback!)
    },
    close() {
      const [firstProbe, secondProbe] = moves.map((move) => ('probe' in move ? move.probe : NONE))
      const [secondLower, secondUpper] = moves[1]?.meaning ?? [NONE, NONE]
      metric({
        threshold,
        correct: answer === threshold,
        probes: bits.length,
        thresholdsLeft: sizeOf(versionSpace),
        ...faults,
        firstProbe: firstProbe ?? NONE,
        firstBit: bits[0] ?? NONE,
        secondProbe: secondProbe ?? NONE,
        secondLower,
        secondUpper,
      })
    },
  }
}
