// What user code sees of a run. Types only: frozen studies depend on these calls, never on their implementation.
import type { Cost } from '../events/fields.ts'
import type { EventName } from '../events/names.ts'
import type { RunFact } from '../events/types.ts'
import type { Random } from '../seeds/random.ts'

export interface IntentOptions {
  /** The agent's state at the commit, or a `digest()` of it. */
  readonly state?: unknown
  /** Costs known beforehand. An action also counts as `actions: 1` and a probe as `probes: 1`, unless named here. */
  readonly reserve?: Cost
}

export interface ActOptions<Reply> extends IntentOptions {
  /** Costs known only from the reply, such as tokens. Each replaces the reserve of its unit. */
  readonly cost?: (reply: Reply) => Cost
}

export interface DecisionOptions {
  /** Any value. Under a frozen gate, the names of this run's earlier events, as `metric` returns them. */
  readonly evidence?: unknown
  readonly reason?: string
}

export type EpisodeLabels = Readonly<Record<string, string | number | boolean>>

export type EpisodeResult<Value> =
  | { readonly status: 'completed'; readonly value: Value }
  | { readonly status: 'exhausted'; readonly value?: Value }

/** What every run can record. Values are copied at the call; a refused call records nothing. */
export interface Recording {
  /** Commits `action`, waits until that is sealed, calls `perform`, and records its reply or its error. */
  act<Reply>(
    action: unknown,
    perform: () => Reply | Promise<Reply>,
    options?: ActOptions<Reply>,
  ): Promise<Reply>
  /** The same for a paid measurement. */
  probe<Reply>(
    action: unknown,
    perform: () => Reply | Promise<Reply>,
    options?: ActOptions<Reply>,
  ): Promise<Reply>
  metric(values: Readonly<Record<string, unknown>>, options?: { readonly step?: number }): EventName
  /** Charges computation, such as `{ policyEvaluations: 192 }`. */
  charge(cost: Cost): void
  /** A named result, which runs of a later phase can take. A later output of the same name replaces it. */
  output(name: string, value: unknown): EventName
  /** Returns the candidate's id. A lineage's first candidate, if it has no parents, is its first incumbent. */
  candidate(
    value: unknown,
    options?: { readonly parents?: readonly EventName[]; readonly lineage?: string },
  ): EventName
  promote(candidate: EventName, options?: DecisionOptions): void
  reject(candidate: EventName, options?: DecisionOptions): void
  /** Returns a lineage to its present or a past incumbent. */
  rollback(to: EventName, options?: { readonly reason?: string }): void
  /** Runs `body` as a labelled episode. Going past `cap` ends the episode and not the run. */
  episode<Value>(
    labels: EpisodeLabels,
    body: () => Value | Promise<Value>,
    options?: { readonly cap?: Cost },
  ): Promise<EpisodeResult<Value>>
  /** How much of `unit` the budget and the episode's cap still allow. Infinity where neither names it. */
  remaining(unit: string): number
}

/** An exploratory run: a loop of the user's own. It supports no claim. */
export interface Run extends Recording {
  readonly stream: string
  /** Resolves once everything recorded so far is sealed and durable. */
  flush(): Promise<void>
  /** With an `error`, the run is recorded as failed. */
  finish(options?: { readonly error?: unknown }): Promise<void>
}

/** An event of a run, with its data decoded. */
export type RecordedEvent = RunFact & { readonly stream: string; readonly rev: number }

/** What only a world's factory is given. */
export interface WorldContext<Condition extends string = string, Params = unknown, Args = unknown> {
  readonly seed: bigint
  /** The empty string where the plan has no conditions. */
  readonly condition: Condition
  readonly phase: string
  readonly params: Params
  /** The labels of the episode in which the world was opened. */
  readonly episode: EpisodeLabels
  /** What the agent passed to `run.world`. */
  readonly args: Args
  /** What `save` returned, where the world was opened `from` a saved one. */
  readonly saved: unknown
  /** Keyed by the seed and the episode's labels, and not by arm or condition: paired runs meet the same draws. */
  readonly random: Random
  file(name: string): Uint8Array
  /** Every event of the recorded run that the study starts from, where its `seeds` are 'from-run'. */
  sourceEvents(): RecordedEvent[]
  /** Records a metric that the agent never receives, and that no gate may cite. */
  metric(values: Readonly<Record<string, unknown>>, options?: { readonly step?: number }): void
  /** Adds to the receipt of the step in progress. The agent receives none of it. */
  annotate(note: { readonly cost?: Cost; readonly executed?: unknown; readonly privileged?: boolean }): void
}

/** A simulator, as its factory returns it. */
export interface World<
  Action = never,
  Consequence = never,
  Query = never,
  Reading = never,
  Observation = never,
> {
  step?(action: Action): Consequence | Promise<Consequence>
  /** A paid measurement. */
  probe?(query: Query): Reading | Promise<Reading>
  /** A free look, such as the first observation. */
  observe?(): Observation | Promise<Observation>
  /** The whole state, as a value that can be recorded. */
  save?(): unknown
  /** Called when the world's episode or run ends, by budget too: the place for final metrics. */
  close?(): void | Promise<void>
}

/** The name of a `world.saved` event. It can be an output, but only a factory can open it. */
export type SavedWorld = EventName

/** The agent's side of a world. Each call commits, then steps, and returns a copy of what was recorded. */
export interface WorldHandle<
  Action = never,
  Consequence = never,
  Query = never,
  Reading = never,
  Observation = never,
> {
  act(action: Action, options?: IntentOptions): Promise<Consequence>
  probe(query: Query, options?: IntentOptions): Promise<Reading>
  observe(): Promise<Observation>
  save(): SavedWorld
}

export interface WorldOptions<Args> {
  readonly args?: Args
  /** Which of the run's seeds, in a phase that runs its seeds `together`. */
  readonly seedIndex?: number
  readonly from?: SavedWorld
}

/** A planned run, as its study's code sees it: no seed, no condition and no stream name. */
export interface StudyRun<
  Arm extends string = string,
  Condition extends string = string,
  Params = Readonly<Record<string, unknown>>,
  PhaseName extends string = string,
> extends Recording {
  readonly arm: Arm
  readonly phase: PhaseName
  readonly params: Params
  /** The agent's own stream, derived one way from the seed. The same in every arm. */
  readonly random: Random
  /** 1, unless the phase runs its seeds `together`. */
  readonly seedCount: number
  /** A blind replay never calls `factory`. */
  world<
    Action = never,
    Consequence = never,
    Query = never,
    Reading = never,
    Observation = never,
    Args = undefined,
  >(
    factory: (
      context: WorldContext<Condition, Params, Args>,
    ) => World<Action, Consequence, Query, Reading, Observation>,
    options?: WorldOptions<Args>,
  ): WorldHandle<Action, Consequence, Query, Reading, Observation>
  /** Applies the lineage's frozen gate to the cited metrics, and records the promotion or the rejection. */
  judge(
    candidate: EventName,
    evidence: EventName | readonly EventName[],
  ): { readonly promoted: boolean; readonly reason: string }
  /** The output `name` of the one run that the plan gives this run. */
  input<Value>(name: string): Value
  /** The output `name` of every run that the plan gives this run, in plan order. */
  inputs<Value>(name: string): Value[]
  /** The frozen bytes of one of the plan's `files`. */
  file(name: string): Uint8Array
}
