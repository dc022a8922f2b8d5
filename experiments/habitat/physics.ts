// The equations. The simulator runs them with true coefficients, and the carer's models with estimates.
import { clamp, clampToUnit } from '../shared/maths.ts'
import { PHYSICS } from './constants.ts'

export type Bed = 0 | 1
export const BEDS: readonly Bed[] = [0, 1]
export type PerBed<Value> = [Value, Value]

/** The stations lie on one path, at these distances from the tank. A step takes a tick. */
export type Stations = PerBed<number>
export const TANK_POSITION = 0

export type Action = 'wait' | 'left' | 'right' | 'shade-on' | 'shade-off' | 'mend' | `valve-${number}`

export interface Coefficients {
  /** The moisture that a fully open valve adds in a tick. */
  flow: number
  /** The share of its moisture that the bed loses in a tick, at a heat of 1. */
  evaporation: number
}

/** What can break: the line to bed A, the line to bed B, and the tank's supply. Each has a station. */
export type Part = Bed | 2
export const SUPPLY = 2
export const PARTS: readonly Part[] = [0, 1, SUPPLY]
export type PerPart<Value> = [Value, Value, Value]

/** The share of its water that each part passes: 1 where it is sound. */
export type Health = PerPart<number>

export interface Water {
  moisture: PerBed<number>
  tank: number
}

export interface Equipment {
  position: number
  valves: PerBed<number>
  shades: PerBed<boolean>
  /** The part that was worked on in this tick, and for how many ticks in a row. */
  mending: { part: Part; ticks: number } | null
}

export interface Sky {
  heat: number
  rain: number
}

export function firstEquipment(stations: Stations): Equipment {
  return { position: stations[0], valves: [1, 1], shades: [false, false], mending: null }
}

export function copyWater({ moisture, tank }: Water): Water {
  return { moisture: [moisture[0], moisture[1]], tank }
}

export function copyEquipment({ position, valves, shades, mending }: Equipment): Equipment {
  return { position, valves: [valves[0], valves[1]], shades: [shades[0], shades[1]], mending }
}

export function positionOf(stations: Stations, part: Part): number {
  return part === SUPPLY ? TANK_POSITION : stations[part]
}

export function partAt(stations: Stations, position: number): Part | undefined {
  return PARTS.find((part) => positionOf(stations, part) === position)
}

export function walk(from: number, to: number): Action[] {
  return Array<Action>(Math.abs(to - from)).fill(to < from ? 'left' : 'right')
}

export function wait(ticks: number): Action[] {
  return Array<Action>(ticks).fill('wait')
}

/** Moves the carer, or works the station at which it stands. Returns the part whose mending this completes. */
export function operate(equipment: Equipment, stations: Stations, action: Action): Part | undefined {
  const ticksMended = (equipment.mending?.ticks ?? 0) % PHYSICS.mendTicks
  equipment.mending = null
  if (action === 'wait') return undefined
  if (action === 'left' || action === 'right') {
    const position = equipment.position + (action === 'left' ? -1 : 1)
    equipment.position = clamp(position, TANK_POSITION, stations[1])
    return undefined
  }
  const part = partAt(stations, equipment.position)
  if (part === undefined) return undefined
  if (action === 'mend') equipment.mending = { part, ticks: ticksMended + 1 }
  else if (part === SUPPLY) return undefined
  else if (action === 'shade-on' || action === 'shade-off') equipment.shades[part] = action === 'shade-on'
  else equipment.valves[part] = Number(action.slice('valve-'.length))
  return equipment.mending?.ticks === PHYSICS.mendTicks ? part : undefined
}

/** What a bed is exposed to: the sky, less what its shade holds back. */
export function skyOver(shaded: boolean, sky: Sky): Sky {
  return shaded ? { heat: sky.heat * PHYSICS.shadedEvaporation, rain: sky.rain * PHYSICS.shadedRain } : sky
}

/** One tick of water. A delivery fault is a leak: the tank loses what the bed does not get. */
export function advance(
  water: Water,
  equipment: Equipment,
  beds: PerBed<Coefficients>,
  health: Health,
  sky: Sky,
): void {
  const shutOff = equipment.mending?.part
  const pressure = Math.min(1, water.tank / PHYSICS.fullPressureLevel)
  let drawn = 0
  for (let bed: Bed = 0; bed < 2; bed = (bed + 1) as Bed) {
    const draw = shutOff === bed ? 0 : (pressure * equipment.valves[bed]) / PHYSICS.fullValve
    const { heat, rain } = skyOver(equipment.shades[bed], sky)
    const delivered = beds[bed].flow * health[bed] * draw
    const evaporated = beds[bed].evaporation * heat * water.moisture[bed]
    water.moisture[bed] = clampToUnit(water.moisture[bed] + delivered + rain - evaporated)
    drawn += draw
  }
  const supplied = shutOff === SUPPLY ? 0 : PHYSICS.inflow * health[SUPPLY]
  water.tank = clampToUnit(water.tank + supplied - PHYSICS.outflow * drawn)
}

export function isViable(moisture: number): boolean {
  return moisture >= PHYSICS.viable.low && moisture <= PHYSICS.viable.high
}
