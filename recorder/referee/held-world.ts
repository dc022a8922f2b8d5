import { isReservedMetric } from '../../domain/tally.ts'
import { AntelogError } from '../../events/errors.ts'
import { type DataOf, EVENT_TYPES } from '../../events/types.ts'
import { failureOf } from '../failure.ts'
import { type AnyFactory, type Opening, type Setting, Simulation } from '../simulation.ts'
import { type Closed, expectMessage, type Packed, pack, unpack } from './protocol.ts'

/** One world of a refereed run, wherever it is. Each reply is the data of events to be recorded. */
export interface WorldHost {
  answer(type: 'commit' | 'probe', intent: DataOf<'commit'>, of: number): Promise<Packed>
  close(): Promise<Closed>
}

/**
 * A world as a referee holds it, and as a replay holds it again. Its metrics may tell its secrets, so they are
 * held back until it closes. It is made when first needed, so opening it asks nothing of the referee.
 */
export class HeldWorld implements WorldHost {
  private simulation: Simulation | undefined
  private readonly metrics: Packed[] = []

  constructor(
    private readonly factory: AnyFactory,
    private readonly setting: Setting,
    private readonly opening: Pick<Opening, 'opened' | 'episode'>,
    /** The rev of its `world.opened`. */
    private readonly world: number,
  ) {}

  async answer(type: 'commit' | 'probe', intent: DataOf<'commit'>, of: number): Promise<Packed> {
    try {
      const { thrown: _thrown, ...answer } = await this.made().respond(type, unpack(pack(intent)))
      return packEvent('receipt', { ...answer, of })
    } catch (error) {
      return pack({ of, consequence: null, error: failureOf(error) })
    }
  }

  async close(): Promise<Closed> {
    try {
      await this.made().close()
      return { metrics: [...this.metrics] }
    } catch (error) {
      return { metrics: [...this.metrics], error: failureOf(error) }
    }
  }

  private made(): Simulation {
    this.simulation ??= new Simulation(this.factory, this.setting, {
      opened: unpack(pack(this.opening.opened)),
      episode: this.opening.episode,
      saved: undefined,
      metric: (values, step) => {
        const packed = packEvent('metric', { values, step, world: this.world })
        const reserved = Object.keys(values).find(isReservedMetric)
        if (reserved !== undefined)
          throw new AntelogError('rule-broken', `a metric may not be named ${reserved}`)
        this.metrics.push(packed)
      },
    })
    return this.simulation
  }
}

/** What could not be recorded must fail here, before it is signed. */
function packEvent<Type extends 'receipt' | 'metric'>(type: Type, data: DataOf<Type>): Packed {
  const packed = pack(data)
  expectMessage(EVENT_TYPES['run/'][type] as never, unpack(packed), `the world's ${type}`)
  return packed
}
