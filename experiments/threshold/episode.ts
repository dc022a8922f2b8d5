import { digest, range } from 'antelog'
import { PACKET_ARMS } from './arms.ts'
import { type Controller, LIKELIEST, likeliestAction, likeliestAnswer, type Percept } from './controller.ts'
import { decodePacket } from './decoding.ts'
import { type Signal, signal } from './tape.ts'
import { type Bit, isSame, PROBE_BUDGET, WORLD_COUNT } from './task.ts'
import type { ThresholdRun } from './training.ts'
import type { Trial } from './trials.ts'
import { hiddenThreshold } from './world.ts'

export async function runTrial(run: ThresholdRun, controller: Controller, trial: Trial): Promise<void> {
  for (const slot of range(WORLD_COUNT)) {
    const labels = { trial: trial.name, variant: trial.variant ?? 0, slot }
    const cap = { probes: trial.budget ?? PROBE_BUDGET }
    await run.episode(labels, () => playEpisode(run, controller, trial), { cap })
  }
}

async function playEpisode(run: ThresholdRun, controller: Controller, trial: Trial): Promise<void> {
  const world = run.world(hiddenThreshold, { args: trial.inWorld ?? {} })
  const { source } = await world.observe()
  const shownSource = trial.changesSource ? source.map((byte) => 255 - byte) : source
  const hasPacket = PACKET_ARMS.includes(run.arm)
  const found = { symbolsAreBounds: true, outputsUnchanged: true }
  let state = signal(controller.start)
  let donor: Signal | undefined
  let lastBit: Bit | undefined

  try {
    for (let step = 0; step !== trial.actions; step++) {
      const percept: Percept = { lastBit, source: shownSource }
      const used = donor ?? state
      const decision = controller.decide([], used, percept)
      const action = likeliestAction(decision)
      const meaning = hasPacket ? decodePacket(controller, used.values, percept) : undefined
      found.symbolsAreBounds &&= meaning !== undefined && isSame(meaning, used.values)

      // What the controller would have done, had its inputs been left alone.
      const own = donor || trial.changesSource ? controller.decide([], state, { lastBit, source }) : undefined
      if (own) found.outputsUnchanged &&= isSame(own.outputs.values, decision.outputs.values)
      const proposed = own && { packet: state.values, action: likeliestAction(own) }

      const fallback = trial.inWorld?.haltAfter === step ? likeliestAnswer(decision) : undefined
      const bytes = hasPacket ? Uint8Array.from(used.values) : Float64Array.from(used.values)
      const reply = await world.act(
        { ...action, meaning, fallback },
        {
          state: { packet: used.values, hash: digest(bytes), proposed },
          reserve: { probes: Number('probe' in action) },
        },
      )
      if (!reply) return

      const after = (bit: Bit): Signal => controller.update([], used, reply.probe, bit, LIKELIEST)
      donor = trial.swapsPacket && step === 0 ? after(reply.bit ? 0 : 1) : undefined
      state = after(reply.bit)
      lastBit = reply.bit
    }
  } finally {
    if (hasPacket) run.metric(found)
  }
}
