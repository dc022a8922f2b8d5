import { textOf } from '../events/bytes.ts'
import { decodeValue, type ValueSources } from '../events/decode.ts'
import { type Attachments, encodeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import { blob } from '../events/marks.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import type { SecretSeeds } from '../ledger/attestation.ts'
import type { EpisodeLabels, IntentOptions, WorldHandle, WorldOptions } from './api.ts'
import { checkOptions } from './check-options.ts'
import type { Exchange } from './exchange.ts'
import { HeldWorld } from './referee/held-world.ts'
import { type AskReferee, RefereedWorld, refusedSave, remoteWorld } from './referee/refereed-world.ts'
import type { RunLog } from './run-log.ts'
import { type AnyFactory, type Setting, Simulation } from './simulation.ts'

export interface WorldsOptions {
  readonly setting: Setting
  readonly sealed: boolean
  readonly blind: boolean
  /** Where the plan names a referee: how a recording asks it, or the seeds that it has revealed for a replay. */
  readonly referee?: { readonly ask?: AskReferee; readonly seeds?: SecretSeeds }
  /** The study's named factories. */
  readonly named: Readonly<Record<string, unknown>>
  /** A `world.saved` of a run that supplies this one. */
  readonly findSaved: (name: EventName) => DataOf<'world.saved'> | undefined
  readonly sources: ValueSources
}

type AnyHandle = WorldHandle<unknown, unknown, unknown, unknown, unknown>

/** The worlds of one planned run. It stands between the agent and each factory. */
export class Worlds {
  private episode: EpisodeLabels = {}
  private readonly open: { simulation: Simulation | RefereedWorld | undefined; isClosed: boolean }[] = []
  private readonly saved = new Map<EventName, DataOf<'world.saved'>>()

  constructor(
    private readonly log: RunLog,
    private readonly exchange: Exchange,
    private readonly options: WorldsOptions,
  ) {}

  create(factory: AnyFactory, given: WorldOptions<unknown> = {}): AnyHandle {
    checkOptions('world', given)
    const { args, seedIndex, from } = given
    const { log, options } = this
    const { seeds } = options.setting
    if (typeof factory !== 'function')
      throw new AntelogError('bad-input', 'run.world expects a function that makes the world')
    if (seedIndex === undefined ? seeds.length > 1 : seeds[seedIndex] === undefined) {
      throw new AntelogError(
        'bad-input',
        `expected a seedIndex from 0 to ${seeds.length - 1}, got ${seedIndex}`,
      )
    }
    const source = from === undefined ? undefined : (this.saved.get(from) ?? options.findSaved(from))
    if (from !== undefined && !source) {
      throw new AntelogError(
        'bad-input',
        `${from} is not a world that this run, or one that supplies it, has saved`,
      )
    }
    const world = log.journal.rev
    const name = Object.keys(options.named).find((key) => options.named[key] === factory)
    if (options.referee && (name === undefined || source))
      throw source
        ? refusedSave()
        : new AntelogError(
            'bad-input',
            "a referee hosts only the factories listed under the study's `worlds`",
          )
    const opened = log.record('world.opened', { name, args, seedIndex, from })
    const simulation = options.blind ? undefined : this.make(factory, world, opened, source)
    const entry = { simulation, isClosed: false }
    this.open.push(entry)

    const checkOpen = (): void => {
      if (entry.isClosed) throw new AntelogError('closed', 'this world ended with its episode or its run')
    }
    const ask = async (type: 'commit' | 'probe', intent: DataOf<'commit'>): Promise<unknown> => {
      checkOpen()
      return this.exchange.askWorld(
        { type, intent, respond: (recorded, rev) => simulation!.respond(type, recorded, rev) },
        options.sealed,
      )
    }
    const intentOf = (
      call: 'world.act' | 'world.probe',
      action: unknown,
      given?: IntentOptions,
    ): DataOf<'commit'> => {
      checkOptions(call, given)
      this.exchange.checkAwaited()
      return { action: action ?? null, state: given?.state, reserve: given?.reserve, world }
    }
    return {
      act: (action, given) => ask('commit', intentOf('world.act', action, given)),
      probe: (query, given) => ask('probe', intentOf('world.probe', query, given)),
      observe: () => ask('probe', { action: null, observe: true, reserve: { probes: 0 }, world }),
      save: () => {
        checkOpen()
        return this.save(world, simulation)
      },
    }
  }

  /** Starts an episode, and returns what ends the worlds that are opened in it. */
  enter(labels: EpisodeLabels): () => Promise<void> {
    const before = this.open.length
    this.episode = labels
    return () => {
      this.episode = {}
      return this.close(before)
    }
  }

  /** Closes each world from number `first` on, all of them even if one throws. */
  async close(first = 0): Promise<void> {
    const errors: unknown[] = []
    for (const entry of this.open.splice(first)) {
      entry.isClosed = true
      await entry.simulation?.close().catch((error) => errors.push(error))
    }
    if (errors.length > 0) throw errors[0]
  }

  private make(
    factory: AnyFactory,
    world: number,
    opened: DataOf<'world.opened'>,
    source: DataOf<'world.saved'> | undefined,
  ): Simulation | RefereedWorld {
    const { log, episode } = this
    const { setting, referee, sources } = this.options
    if (referee?.ask) return new RefereedWorld(log, remoteWorld(log.journal, world, referee.ask))
    if (referee) return new RefereedWorld(log, new HeldWorld(factory, setting, { opened, episode }, world))
    return new Simulation(factory, setting, {
      opened,
      episode,
      saved: source && decodeValue(textOf(source.state.bytes()), sources),
      metric: (values, step) => log.record('metric', { values, step, world }),
    })
  }

  private save(world: number, simulation: Pick<Simulation, 'save'> | undefined): EventName {
    const { log } = this
    if (this.options.referee) throw refusedSave()
    const name = formatEventName(log.journal.stream, log.journal.rev)
    // With no world to ask, the recorded state stands. If the record has none here, this diverges.
    const state = simulation
      ? blob(encodeState(simulation.save()))
      : (log.peek('world.saved')?.state ?? blob(''))
    this.saved.set(name, log.record('world.saved', { world, state }))
    return name
  }
}

function encodeState(state: unknown): string {
  const attachments: Attachments = new Map()
  const text = encodeValue(state, attachments)
  if (attachments.size === 0) return text
  throw new AntelogError(
    'bad-value',
    "a world's saved state is a blob itself, and may hold no blob or digest",
  )
}
