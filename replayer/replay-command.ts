import type { ChildProcess } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { encodeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { absenceOf, type Divergence, mismatchOf, placeMismatch } from '../recorder/divergence.ts'
import { describeEnding, type Ending, inheritedBy, startChild } from '../recorder/exec/child.ts'
import { fixedPathsIn } from '../recorder/exec/fixed-paths.ts'
import { isFile, Project, statOf } from '../recorder/exec/project.ts'
import { ReplayLedger } from '../recorder/exec/replay-ledger.ts'
import { type Comparison, Session } from '../recorder/exec/session.ts'
import { passSignals } from '../recorder/exec/signals.ts'
import { clientEnvironment } from '../recorder/pipe/client-environment.ts'
import { ServedRun } from '../recorder/pipe/served-run.ts'
import { PipeServer } from '../recorder/pipe/server.ts'
import { hostVersions } from '../recorder/versions.ts'
import { changedVersions } from './changes.ts'
import { gapsOf } from './command-gaps.ts'
import {
  type CommandRecord,
  changedSources,
  changedVariables,
  readCommandRecord,
  runnableText,
} from './command-record.ts'
import { type Replay, verdictOf } from './replay.ts'
import { Workplace } from './workplace.ts'

export interface CommandReplayOptions {
  /** Replaces the recorded command. */
  readonly command?: readonly string[]
  /** Run in the project itself, and not in a copy of it. */
  readonly inPlace?: boolean
  readonly allowCode?: boolean
}

export interface CommandReplay extends Replay {
  /** What appeared during the recording, and so was kept out of the project's copy. */
  readonly leftOut: readonly string[]
  /** What a match does not show. */
  readonly gaps: readonly string[]
}

export function isCommandReplay(replay: Replay): replay is CommandReplay {
  return replay.command !== undefined
}

/** What came of running the command again. */
interface Rerun {
  readonly ending: Ending
  readonly outputs: Readonly<Record<string, string>>
  readonly reports: ReadonlyMap<number, Comparison>
  readonly versions: Readonly<Record<string, string>>
}

/** Runs a recorded command again, and compares its runs, its declared outputs and its exit status. */
export async function replayCommand(
  reader: LedgerReader,
  target: string,
  options: CommandReplayOptions = {},
): Promise<CommandReplay> {
  const project = Project.around()
  const recorded = readCommandRecord(reader, target)
  const record = { ...recorded, written: recorded.written.filter((name) => hasContent(project.pathOf(name))) }
  const text = options.command ? undefined : runnableText(reader, record, options.allowCode)
  const changes = [
    ...changedSources(record, project),
    ...(text ? changedVariables(text) : ['the command is yours, and not the recorded one']),
  ]
  const variables = Object.entries(text?.variables ?? {}).filter(([, value]) => !value.includes('***'))
  const args = text?.args ?? options.command!
  if (!options.inPlace) refuseFixedWrites(args, record, project)
  const gaps = gapsOf(record, project, options.inPlace)
  const rerun = await runAgain(reader, record, project, options.inPlace, {
    args,
    folder: text ? record.command!.folder : project.nameOf('.'),
    env: { ...Object.fromEntries(variables), ...process.env },
  })
  changes.push(...changedVersions([record.versions], rerun.versions))
  const hasEvents = record.runs.some(({ stream }) => holdsEvents(reader, stream))
  return {
    ...compare(record, rerun, changes, hasEvents),
    leftOut: options.inPlace ? [] : record.created,
    gaps,
  }
}

/** A run's start and its end are the same whatever it computed. */
function holdsEvents(reader: LedgerReader, stream: string): boolean {
  const { length, type } = reader.head(stream)
  return length > (type === 'run.finished' ? 2 : 1)
}

/** An emptied folder has nothing to lose, and the command may need it to be there. */
function hasContent(path: string): boolean {
  return statOf(path)?.isDirectory() ? readdirSync(path).length > 0 : isFile(path)
}

/** The copy spares a file of the project only where the command finds it by a relative path or an argument. */
function refuseFixedWrites(
  args: readonly string[],
  { files, written }: CommandRecord,
  project: Project,
): void {
  const scripts = Object.keys(files).map((name) => project.pathOf(name))
  const atRisk = fixedPathsIn(args, scripts).find(
    (path) => project.holds(path) && written.includes(project.nameOf(path)),
  )
  if (atRisk === undefined) return
  const message = `the replay would overwrite ${atRisk}, which the command wrote, and names by its absolute path. Make that path relative, or move it away first`
  throw new AntelogError('refused', message)
}

async function runAgain(
  reader: LedgerReader,
  record: CommandRecord,
  project: Project,
  inPlace: boolean | undefined,
  { args, folder, env }: { args: readonly string[]; folder: string; env: NodeJS.ProcessEnv },
): Promise<Rerun> {
  const versions = hostVersions()
  let child: ChildProcess | undefined
  const server: PipeServer = new PipeServer({
    start: async ({ name, labels }) =>
      ServedRun.exploratory(
        await ledger.startRun(name as string, { labels: labels as Record<string, unknown> }),
        reader.store.location,
      ),
    describe: (_files, given) => void Object.assign(versions, given),
    onHalt: () => child?.kill(),
  })
  const replay = {
    origin: reader.chain.origin,
    runs: record.runs,
    isWhole: record.ended?.data.exit !== undefined,
  }
  const session = Session.create(server.folder, { ledger: reader.store.location, replay })
  const ledger = new ReplayLedger(session, () => server.site)
  let stopPassing = (): void => {}
  try {
    const copy = inPlace ? undefined : { parent: join(server.folder, 'copy'), ledger: reader.store.location }
    const place = Workplace.prepare(project, record, copy)
    const { cwd, args: moved } = place.adapt(folder, args)
    await server.listen()
    stopPassing = passSignals(() => child)
    const variables = { ...clientEnvironment(server.path, env), ...session.variables, PWD: cwd }
    // Standard output carries the verdict, so what the command prints goes to standard error.
    const started = await startChild(moved, { cwd, env: variables, stdio: inheritedBy(args, 2) })
    child = started.child
    const ending = await started.ended
    await server.drain()
    // Its runs report as it closes.
    await ledger.close()
    return { ending, outputs: place.hashOutputs(), reports: session.reports(), versions }
  } finally {
    stopPassing()
    await ledger.close()
    server.remove()
  }
}

function compare(
  { stream, runs, ended }: CommandRecord,
  { ending, outputs, reports }: Rerun,
  changes: string[],
  hasEvents: boolean,
): Replay {
  const all = [...reports.values()]
  const total = (count: (report: Comparison) => number | boolean): number =>
    all.reduce((sum, report) => sum + Number(count(report)), 0)
  const isCutShort = all.some((report) => report.isCutShort)
  // A command stops at its first divergence, and its other runs then lack events through no fault of their own.
  const found = all.flatMap(({ divergence }) => divergence ?? [])
  const unstarted = runs.filter((_run, index) => !reports.has(index))
  const absences = [
    ...found.filter(isAbsence),
    ...unstarted.map((run) => placeMismatch(absenceOf('run.started'), run.stream, 0, 0, undefined)),
  ].map((divergence) => ({ ...divergence, error: describeEnding(ending) }))
  const isEndCompared = ended?.data.exit !== undefined && !isCutShort
  const mismatch =
    isEndCompared && mismatchOf(ended.line, 'command.ended', encodeValue({ ...ending, outputs }), {})
  const actions = total((report) => report.actions)
  const divergences =
    [
      found.filter((divergence) => !isAbsence(divergence)),
      isCutShort ? [] : absences,
      mismatch ? [placeMismatch(mismatch, stream, ended.rev, actions, undefined)] : [],
    ].find((kind) => kind.length > 0) ?? []
  const counts = {
    runs: reports.size + Number(isEndCompared),
    events: total(({ events }) => events) + Number(isEndCompared),
    actions,
    runsWithActions: total((report) => report.actions > 0),
    runsWithoutActions: total((report) => report.actions === 0),
    tolerated: 0,
    playedBack: total(({ playedBack }) => playedBack),
    incompleteRuns: total((report) => report.isCutShort) + (isCutShort ? absences.length : 0),
    divergedRuns: divergences.length,
  }
  const comparedOutputs = isEndCompared ? Object.keys(outputs).length : 0
  const matched = hasEvents || comparedOutputs > 0 ? verdictOf(counts) : 'nothing to replay'
  return {
    study: stream,
    verdict: divergences.length > 0 ? 'diverged' : matched,
    ...counts,
    divergences,
    flippedVerdicts: [],
    changes,
    command: {
      exit: isEndCompared ? ended.data.exit : undefined,
      outputs: comparedOutputs,
    },
  }
}

function isAbsence({ field, replayed }: Divergence): boolean {
  return field === 'type' && replayed === undefined
}
