// Calibration: measure each bed's flow and evaporation, then try them in ordinary care. Every tick is charged.

import { dot, mean, rootMeanSquare, solveNormalEquations } from '../shared/maths.ts'
import { type Calibration, firstBelief } from './belief.ts'
import { createCarer } from './carer.ts'
import { DRAWS, PHYSICS, PROTOCOL } from './constants.ts'
import { type Action, type Coefficients, type Stations, skyOver, wait, walk } from './physics.ts'
import type { Reading } from './simulator.ts'
import { type HabitatRun, liveHabitat } from './world.ts'

/** Valve settings that swing the moisture widely, and leave the tank full enough for full pressure. */
const PULSES: readonly Action[] = [
  'valve-0',
  'valve-3',
  'valve-0',
  'valve-2',
  'valve-0',
  'valve-2',
  'valve-1',
]
const PULSE_TICKS = 12

export async function calibrate(run: HabitatRun): Promise<void> {
  const world = run.world(liveHabitat, { args: { season: 'calibration' } })
  const stations = await world.observe()
  const typical = { flow: mean(DRAWS.flow), evaporation: mean(DRAWS.evaporation) }
  const prior = firstBelief({ stations, beds: [typical, typical] })

  const measurer = createCarer(run, world, prior, PROTOCOL.measurementTicks)
  await measurer.perform(measurementScript(stations))
  measurer.settle()
  const fitAt = (position: number): Coefficients =>
    fitBed(measurer.consequences.filter((reading) => reading.position === position))
  const calibration: Calibration = { stations, beds: [fitAt(stations[0]), fitAt(stations[1])] }

  const lastTick = PROTOCOL.measurementTicks + PROTOCOL.validationTicks
  const validator = createCarer(run, world, { ...measurer.belief, ...calibration }, lastTick)
  await validator.careUntil(lastTick)
  validator.settle()
  run.metric({
    measurementActions: measurer.consequences.length,
    validationActions: validator.consequences.length,
    forecastError: rootMeanSquare(validator.forecastErrors),
  })
  run.output('calibration', calibration)
}

function measurementScript(stations: Stations): Action[] {
  const pulses = PULSES.flatMap((valve) => [valve, ...wait(PULSE_TICKS - 1)])
  const script = [...pulses, ...walk(...stations), ...pulses]
  return [...script, ...wait(PROTOCOL.measurementTicks - script.length)]
}

/**
 * Least squares on consecutive readings of one bed. Summed over time, its equation is linear:
 * moisture − Σ rain = start + flow · Σ opening − evaporation · Σ heat · moisture.
 */
export function fitBed(readings: readonly Reading[]): Coefficients {
  const watering: number[] = []
  const drying: number[] = []
  const targets: number[] = []
  let [opened, dried, rained] = [0, 0, 0]
  for (let index = 1; index < readings.length; index++) {
    const reading = readings[index]!
    const { heat, rain } = skyOver(reading.shade!, reading)
    opened += reading.valve! / PHYSICS.fullValve
    dried -= heat * readings[index - 1]!.moisture!
    rained += rain
    watering.push(opened)
    drying.push(dried)
    targets.push(reading.moisture! - rained)
  }
  const [flow, evaporation] = solveNormalEquations({
    firstSquared: covariance(watering, watering),
    secondSquared: covariance(drying, drying),
    crossed: covariance(watering, drying),
    firstFit: covariance(watering, targets),
    secondFit: covariance(drying, targets),
  })
  return { flow, evaporation }
}

function covariance(one: readonly number[], other: readonly number[]): number {
  return dot(one, other) / one.length - mean(one) * mean(other)
}
