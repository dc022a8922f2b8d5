// What a controller can do and sense. The world and the learners share this vocabulary, and nothing else.
import { VALVE_INCREMENT, VIABLE } from './constants.ts'

/** In the order of their numbers in the Gymnasium environments. */
export const ACTIONS = ['hold', 'open', 'close', 'shade', 'drain'] as const
export type Action = (typeof ACTIONS)[number]

/** What the actions act on. Each lies from 0 to 1, and `shade` is 0 or 1. */
export interface Bed {
  readonly moisture: number
  readonly valve: number
  readonly shade: number
}

export interface Weather {
  readonly rain: number
  readonly heat: number
}

/** The five readings. Reduced sensors give null for the weather. */
export interface Readings extends Bed {
  readonly rain: number | null
  readonly heat: number | null
}

export function valveAfter(valve: number, action: Action): number {
  if (action === 'open') return Math.min(1, valve + VALVE_INCREMENT)
  if (action === 'close') return Math.max(0, valve - VALVE_INCREMENT)
  return valve
}

export function shadeAfter(shade: number, action: Action): number {
  return action === 'shade' ? 1 - shade : shade
}

/** Water is counted in whole valve increments for one step. */
export function waterUsed(bed: Bed): number {
  return bed.valve / VALVE_INCREMENT
}

export function isViable(moisture: number): boolean {
  return moisture >= VIABLE.low && moisture <= VIABLE.high
}
