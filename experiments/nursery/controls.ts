// The ten controls, each as its difference from retained memory.
import { ACTIONS, type Action } from './actions.ts'
import { PLAN_STEPS } from './constants.ts'
import type { Equipment } from './world.ts'

export interface Control {
  /** Whether what it learns from one action is still there at the next. */
  readonly learns: boolean
  /** Whether it takes what it learned in training into evaluation. */
  readonly keepsTraining: boolean
  /** How far it plans. With 0 it follows the threshold rule. */
  readonly depth: number
  readonly actions: readonly Action[]
  /** Which archived sequences the planner is offered. With `none` it keeps no archive. */
  readonly offers: 'demonstrated' | 'all' | 'none'
  readonly equipment: Equipment
}

const retained: Control = {
  learns: true,
  keepsTraining: true,
  depth: PLAN_STEPS,
  actions: ACTIONS,
  offers: 'demonstrated',
  equipment: {},
}

export const CONTROLS = {
  retained,
  fresh: { ...retained, keepsTraining: false },
  'one-step': { ...retained, depth: 1, offers: 'none' },
  erased: { ...retained, learns: false, offers: 'none' },
  'reduced-sensors': { ...retained, equipment: { reducedSensors: true } },
  'no-valve': { ...retained, actions: ['hold', 'shade', 'drain'] },
  threshold: { ...retained, learns: false, depth: 0, offers: 'none' },
  'all-sequences': { ...retained, offers: 'all' },
  'no-archive': { ...retained, offers: 'none' },
  guarded: { ...retained, equipment: { guarded: true } },
} satisfies Record<string, Control>

export type ControlName = keyof typeof CONTROLS
