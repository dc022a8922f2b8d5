import type { Random } from 'antelog'
import { continuousAddressed } from './continuous.ts'
import type { Controller } from './controller.ts'
import { clampedPacket, hardPacket } from './hard-packet.ts'
import { midpoint } from './midpoint.ts'
import { openLoop, sourceMotor } from './open-loop.ts'
import { adaptiveComputation, gatedRecurrent } from './recurrent.ts'

/** The treatment and its eight controls. */
export const CONTROLLERS = {
  treatment: hardPacket,
  clamped: clampedPacket,
  openLoop,
  sourceMotor,
  continuous: continuousAddressed,
  gru: gatedRecurrent,
  adaptive: adaptiveComputation,
  shuffled: hardPacket,
  midpoint,
} satisfies Record<string, (random: Random) => Controller>

export type Arm = keyof typeof CONTROLLERS

export const ARMS = Object.keys(CONTROLLERS) as Arm[]
export const LEARNED_CONTROLS = ARMS.filter((arm) => arm !== 'treatment' && arm !== 'midpoint')
/** The arms whose packets are decoded, and which meet the interventions. */
export const PACKET_ARMS: readonly Arm[] = ['treatment', 'midpoint']
