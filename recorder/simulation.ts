import { encodeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import type { DataOf } from '../events/types.ts'
import type { Random } from '../seeds/random.ts'
import type { EpisodeLabels, World, WorldContext } from './api.ts'
import { checkOptions } from './check-options.ts'
import { type Answer, attempt } from './exchange.ts'

type AnyWorld = World<unknown, unknown, unknown, unknown, unknown>
export type AnyFactory = (context: WorldContext) => AnyWorld

/** What every world of a run is given, and the agent is not. */
export interface Setting {
  readonly seeds: readonly string[]
  readonly condition: string
  readonly phase: string
  readonly params: unknown
  /** From the study's frozen code. */
  readonly createRandom: (seed: string, name: string) => Random
  readonly file: (name: string) => Uint8Array
  readonly sourceEvents: WorldContext['sourceEvents']
}

export interface Opening {
  readonly opened: DataOf<'world.opened'>
  readonly episode: EpisodeLabels
  readonly saved: unknown
  readonly metric: (values: Readonly<Record<string, unknown>>, step: number | undefined) => void
}

/** One world, made by its factory. It knows nothing of the log, so any process can host it. */
export class Simulation {
  private readonly world: AnyWorld
  private note: Partial<Answer> | undefined

  constructor(factory: AnyFactory, setting: Setting, { opened, episode, saved, metric }: Opening) {
    const { condition, phase, params, file, sourceEvents } = setting
    const seed = setting.seeds[opened.seedIndex ?? 0]!
    this.world = factory({
      seed: BigInt(seed),
      condition,
      phase,
      params,
      episode,
      args: opened.args,
      saved,
      random: setting.createRandom(seed, `world${encodeValue(episode)}`),
      file,
      sourceEvents,
      metric: (values, options) => {
        checkOptions('metric', options)
        metric(values, options?.step)
      },
      annotate: (note) => {
        checkOptions('annotate', note)
        const { cost, executed, privileged } = note
        if (!this.note)
          throw new AntelogError(
            'bad-input',
            'annotate adds to the receipt of a step, and no step is in progress',
          )
        if (cost !== undefined) this.note = { ...this.note, cost: { ...this.note.cost, ...cost } }
        if (executed !== undefined) this.note = { ...this.note, executed }
        if (privileged) this.note = { ...this.note, privileged: true }
      },
    })
    if (typeof this.world !== 'object' || this.world === null || this.world instanceof Promise) {
      throw new AntelogError(
        'bad-input',
        "a world's factory returns an object at once, such as { step(action) { … } }",
      )
    }
  }

  respond(type: 'commit' | 'probe', { action, observe }: DataOf<'commit'>): Answer | Promise<Answer> {
    const method = type === 'commit' ? 'step' : observe ? 'observe' : 'probe'
    this.note = {}
    return attempt(
      () => this.require(method).call(this.world, action),
      (consequence) => {
        const answer = { ...this.note, consequence: consequence ?? null }
        this.note = undefined
        return answer
      },
    )
  }

  save(): unknown {
    return this.require('save').call(this.world, undefined)
  }

  async close(): Promise<void> {
    await this.world.close?.()
  }

  private require(method: keyof AnyWorld): (input: unknown) => unknown {
    const found = this.world[method]
    if (typeof found === 'function') return found
    throw new AntelogError('bad-input', `the world has no ${method}()`)
  }
}
