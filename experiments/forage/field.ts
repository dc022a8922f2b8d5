// The world: it alone knows the seed, the regime and the season.
import { range, type World, type WorldContext, type WorldHandle } from 'antelog'
import {
  CALIBRATION,
  ENERGY,
  FORAGERS,
  HANDLING_TICKS,
  HUNDRED,
  PHASE_TICKS,
  SITES,
  TRAVEL_TICKS,
} from './constants.ts'
import { type Arrival, createCrew } from './crew.ts'
import { drawCues, drawObservation, drawYield, ecologyAt, type Regime, seasonsOf } from './ecology.ts'
import { createEvaluator, HELD_OUT_TRIALS } from './evaluator.ts'
import type { Observation, Policy } from './policy.ts'

export type SampleName = keyof typeof CALIBRATION.observations

/** One tick's orders for the whole crew. */
export interface Orders {
  readonly send: readonly (readonly [forager: number, site: number])[]
}

/** A tick's consequence. An empty list is left out, and a tick lost to calibration says only `paused`. */
export interface Report {
  readonly arrived?: readonly Arrival[]
  /** The foragers that await orders, each with the cues that it reads. */
  readonly ready?: readonly (readonly [forager: number, ...cues: number[]])[]
  readonly paused?: true
}

/** A paid sample, or a policy handed to the frozen evaluator, which answers with no observations. */
export type Query = { readonly sample: SampleName } | { readonly evaluate: Policy }

export type FieldHandle = WorldHandle<Orders, Report, Query, Observation[]>

export function field(context: WorldContext<Regime>): World<Orders, Report, Query, Observation[]> {
  const { condition: regime, random } = context
  const crew = createCrew()
  const evaluate = createEvaluator(context.seed, regime)
  const [weather, harvests, samples] = [
    random.stream('weather'),
    random.stream('harvest'),
    random.stream('sample'),
  ]
  let tick = 0
  let pausedUntil = 0
  let probes = 0

  context.metric({
    layout: {
      sites: SITES.map((site, index) => ({ ...site, travelTicks: TRAVEL_TICKS[index] })),
      handlingTicks: HANDLING_TICKS,
      foragers: FORAGERS,
      battery: ENERGY.battery,
      seasons: seasonsOf(regime),
      phaseTicks: PHASE_TICKS,
    },
  })

  function serve(orders: Orders): Report {
    const ecology = ecologyAt(regime, tick)
    for (const [forager, site] of orders.send) crew.send(forager, site)
    const arrived = crew.advance((forager, site) => drawYield(harvests.stream(tick, forager), ecology, site))
    const ready = crew
      .ready()
      .map((forager) => [forager, ...drawCues(weather.stream(tick, forager), regime, ecology)] as const)
    return { arrived: arrived.length > 0 ? arrived : undefined, ready: ready.length > 0 ? ready : undefined }
  }

  function pause(orders: Orders): Report {
    if (orders.send.length > 0)
      throw new RangeError(`no forager can leave at tick ${tick}, during a calibration`)
    context.annotate({ cost: { pausedTicks: 1 } })
    return { paused: true }
  }

  function measure(sample: SampleName): Observation[] {
    const count = CALIBRATION.observations[sample]
    const draws = samples.stream(sample, tick)
    probes += count * SITES.length
    pausedUntil = tick + CALIBRATION.lostTicks
    return range(count).map(() => drawObservation(draws, regime, ecologyAt(regime, tick)))
  }

  return {
    step(orders) {
      const report = tick < pausedUntil ? pause(orders) : serve(orders)
      tick++
      return report
    },

    probe(query) {
      if ('sample' in query) return measure(query.sample)
      context.annotate({ cost: { diagnosticPolicyEvaluations: HELD_OUT_TRIALS } })
      context.metric(evaluate(query.evaluate), { step: tick })
      return []
    },

    close() {
      const { cargo, ...counts } = crew.totals
      const onboard = counts.travelTicks * ENERGY.travelTick + counts.toxicHarvests * ENERGY.toxicHarvest
      const external = probes * ENERGY.probe
      context.metric({
        ...counts,
        cargo: cargo / HUNDRED,
        grounded: crew.grounded(),
        onboardEnergy: onboard / HUNDRED,
        externalEnergy: external / HUNDRED,
        energySpent: (onboard + external) / HUNDRED,
      })
    },
  }
}
