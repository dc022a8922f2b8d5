// The four tests. Each is a fixed prefix of travel, intervention and inspection, which no reading alters.
import type { Belief } from './belief.ts'
import { PHYSICS, WATCH_TICKS } from './constants.ts'
import { type Action, type Bed, TANK_POSITION, wait, walk } from './physics.ts'

export const TESTS = ['delivery-a', 'delivery-b', 'supply', 'isolation'] as const
export type Test = (typeof TESTS)[number]

export function prefixOf(test: Test, belief: Belief): Action[] {
  const { stations, equipment } = belief
  switch (test) {
    case 'delivery-a':
      return deliveryPrefix(belief, 0)
    case 'delivery-b':
      return deliveryPrefix(belief, 1)
    case 'supply':
      return [...walk(equipment.position, TANK_POSITION), ...wait(WATCH_TICKS.supply)]
    case 'isolation':
      return [
        ...walk(equipment.position, stations[1]),
        'valve-0',
        ...walk(stations[1], stations[0]),
        'valve-0',
        ...walk(stations[0], TANK_POSITION),
        ...wait(WATCH_TICKS.isolation),
      ]
  }
}

/** Opens the bed's valve fully, and watches what arrives. */
function deliveryPrefix({ stations, equipment }: Belief, bed: Bed): Action[] {
  return [
    ...walk(equipment.position, stations[bed]),
    `valve-${PHYSICS.fullValve}`,
    ...wait(WATCH_TICKS.delivery),
  ]
}
