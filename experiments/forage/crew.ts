// The foragers' bodies: trips, harvests and batteries.
import { range } from 'antelog'
import { ENERGY, FORAGERS, HANDLING_TICKS, TRAVEL_TICKS } from './constants.ts'

/** A forager leaves only if its battery covers the longest trip with a toxic harvest, so none is stranded. */
const RESERVE = 2 * Math.max(...TRAVEL_TICKS) * ENERGY.travelTick + ENERGY.toxicHarvest

/** A forager that has just come home. Its harvest is cargo if positive, and was toxic if negative. */
export type Arrival = readonly [forager: number, harvest: number, battery: number]

interface Trip {
  readonly site: number
  elapsedTicks: number
  harvest: number
}

interface Forager {
  battery: number
  trip?: Trip
}

export interface Crew {
  /** Cargo is in hundredths, and counts only once it is at the station. */
  readonly totals: { cargo: number; deliveries: number; travelTicks: number; toxicHarvests: number }
  /** The foragers at the station that can make another trip. */
  ready(): number[]
  /** How many have too little battery for another trip. */
  grounded(): number
  send(forager: number, site: number): void
  /** Moves every trip on by one tick. */
  advance(harvestAt: (forager: number, site: number) => number): Arrival[]
}

export function createCrew(): Crew {
  const ids = range(FORAGERS)
  const foragers = ids.map((): Forager => ({ battery: ENERGY.battery }))
  const totals = { cargo: 0, deliveries: 0, travelTicks: 0, toxicHarvests: 0 }
  const isReady = (forager: Forager | undefined): boolean =>
    forager !== undefined && !forager.trip && forager.battery >= RESERVE

  return {
    totals,
    ready: () => ids.filter((id) => isReady(foragers[id])),
    grounded: () => foragers.filter((forager) => !forager.trip && !isReady(forager)).length,

    send(id, site) {
      if (!isReady(foragers[id])) throw new RangeError(`forager ${id} is not ready to leave the station`)
      if (TRAVEL_TICKS[site] === undefined) throw new RangeError(`there is no site ${site}`)
      foragers[id]!.trip = { site, elapsedTicks: 0, harvest: 0 }
    },

    advance(harvestAt) {
      const arrivals: Arrival[] = []
      for (const id of ids) {
        const forager = foragers[id]!
        const { trip } = forager
        if (!trip) continue
        const oneWay = TRAVEL_TICKS[trip.site]!
        const harvestTick = oneWay + HANDLING_TICKS
        trip.elapsedTicks++

        if (trip.elapsedTicks <= oneWay || trip.elapsedTicks > harvestTick) {
          forager.battery -= ENERGY.travelTick
          totals.travelTicks++
        }
        if (trip.elapsedTicks === harvestTick) {
          trip.harvest = harvestAt(id, trip.site)
          if (trip.harvest < 0) {
            forager.battery -= ENERGY.toxicHarvest
            totals.toxicHarvests++
          }
        }
        if (trip.elapsedTicks === harvestTick + oneWay) {
          if (trip.harvest > 0) {
            totals.cargo += trip.harvest
            totals.deliveries++
          }
          forager.trip = undefined
          arrivals.push([id, trip.harvest, forager.battery])
        }
      }
      return arrivals
    },
  }
}
