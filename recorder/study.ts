import type { Cost } from '../events/fields.ts'
import type { Evidence, Tolerance } from '../events/plan.ts'
import type { StudyRun, WorldContext } from './api.ts'

export type Seed = number | bigint | string

export interface InputDefinition<Arm extends string = string> {
  /** An earlier phase. */
  readonly phase: string
  /** Labels that a supplying run shares with the taking run. With none, every run of the phase supplies. */
  readonly match?: readonly ('arm' | 'condition' | 'seed')[]
  /** Only runs of this arm supply. */
  readonly arm?: Arm
}

/** A block of runs: its arms × its conditions × its seeds. What it leaves out is the study's. */
export interface PhaseDefinition<Arm extends string = string, Condition extends string = string> {
  /** A seed namespace. By default, the one named like the phase, or the only one. */
  readonly seeds?: string
  /** Takes only this many of the namespace's seeds, from its first. */
  readonly firstSeeds?: number
  readonly arms?: readonly Arm[]
  readonly conditions?: readonly Condition[]
  /** One run takes all the seeds, and picks one for each world: a learner that trains on seed after seed. */
  readonly together?: boolean
  readonly sealed?: boolean
  readonly budget?: Cost
  /** By the name of the output that is taken. */
  readonly inputs?: Readonly<Record<string, InputDefinition<Arm>>>
}

export interface ClaimDefinition {
  /** An expression that is true where the claim is supported. */
  readonly test: string
  /** The claim in words. */
  readonly says?: string
  /** Evidence that a reader must also be shown before the claim counts as supported. */
  readonly requires?: readonly Evidence[]
}

export interface TableDefinition {
  /** The labels that make the rows. */
  readonly by: readonly string[]
  /** A selector for the whole table, such as `phase=score`. */
  readonly where?: string
  /** A heading and an expression for each column. */
  readonly columns: Readonly<Record<string, string>>
}

/** A plan as its author writes it. It is data alone. */
export interface PlanDefinition<
  Arm extends string = string,
  Condition extends string = string,
  Params = Readonly<Record<string, unknown>>,
  PhaseName extends string = string,
> {
  readonly name: string
  readonly title?: string
  /** The world's name. Seeds count as exposed for every study that names the same world. */
  readonly world: string
  readonly arms: readonly Arm[]
  /** Hidden from the agent. */
  readonly conditions?: readonly Condition[]
  /**
   * Disjoint lists by namespace. A plain list is the namespace `heldout`.
   * With 'from-run', the seed and the condition are those of the recorded run that `--from` names.
   */
  readonly seeds: readonly Seed[] | Readonly<Record<string, readonly Seed[]>> | 'from-run'
  /** The namespaces that are held out. Needed where there are several. */
  readonly heldOut?: readonly string[]
  /** In order. By default there is one phase for each namespace. */
  readonly phases?: Readonly<Record<PhaseName, PhaseDefinition<NoInfer<Arm>, NoInfer<Condition>>>>
  /** The arms that may get privileged help. */
  readonly privileged?: readonly NoInfer<Arm>[]
  /** What each run may spend. */
  readonly budget?: Cost
  /** A world answers only once the commit is sealed and durable. */
  readonly sealed?: boolean
  readonly params?: Params
  /** Paths from the study's file, by name. Their bytes are frozen. */
  readonly files?: Readonly<Record<string, string>>
  /** For each gated lineage, an expression over the cited metrics. The default lineage is `main`. */
  readonly gates?: Readonly<Record<string, string>>
  /** By metric name, or by a field's path such as `consequence.position.*`. Both bounds must hold. */
  readonly tolerances?: Readonly<Record<string, Tolerance>>
  readonly claims?: Readonly<Record<string, string | ClaimDefinition>>
  /** Printed with the verdict, by title. By default, the mean of each metric by arm and condition. */
  readonly tables?: Readonly<Record<string, TableDefinition>>
  /** What the study cannot show, printed with its verdict. */
  readonly limits?: readonly string[]
  /** The public key of a referee, which holds the worlds. They must be listed under `worlds`. */
  readonly referee?: string
  /** A run that records nothing for this long has hung, and fails. 600 by default. */
  readonly timeoutSeconds?: number
}

export interface Inputs<Params>
  extends Pick<WorldContext<string, Params>, 'params' | 'file' | 'sourceEvents'> {
  /** Loads an installed package, such as a native decoder, without freezing it. */
  require<Module>(name: string): Module
}

export interface ConvertedInputs<Params> {
  /** Merged into the plan's. */
  readonly params?: Partial<Params>
  /** Frozen in place of all the plan's files. */
  readonly files?: Readonly<Record<string, Uint8Array>>
}

type Check<Params, Result> = (inputs: Inputs<Params>) => Result | Promise<Result>

export interface StudyDefinition<
  Arm extends string = string,
  Condition extends string = string,
  Params = Readonly<Record<string, unknown>>,
  PhaseName extends string = string,
> extends PlanDefinition<Arm, Condition, Params, PhaseName> {
  /** What `--quick` replaces. `params` are merged, and every other field is replaced whole. */
  readonly quick?: NoInfer<Partial<Omit<PlanDefinition<Arm, Condition, Partial<Params>, PhaseName>, 'name'>>>
  /** World factories by name, so that a referee can host them without running the agent. */
  readonly worlds?: Readonly<Record<string, (context: never) => unknown>>
  /**
   * Called before the freeze. It throws to refuse params, files or a source run, and then nothing is recorded.
   * It may return other params and files to freeze.
   */
  readonly check?: Check<NoInfer<Params>, void> | Check<NoInfer<Params>, ConvertedInputs<NoInfer<Params>>>
  /** Called once for each planned run, in a fresh copy of the module. */
  run(
    run: StudyRun<NoInfer<Arm>, NoInfer<Condition>, NoInfer<Params>, NoInfer<PhaseName>>,
  ): void | Promise<void>
}

/** Gives a study's `run` the types of its plan. The plan is checked when it is frozen. */
export function defineStudy<
  const Arm extends string,
  const Condition extends string = '',
  Params extends object = Record<never, never>,
  PhaseName extends string = string,
>(
  study: StudyDefinition<Arm, Condition, Params, PhaseName>,
): StudyDefinition<Arm, Condition, Params, PhaseName> {
  return study
}
