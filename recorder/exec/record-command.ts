import type { ChildProcess } from 'node:child_process'
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { LIMITS } from '../../events/limits.ts'
import { redact } from '../../events/redact.ts'
import { openStore } from '../../ledger/stores/open.ts'
import { LedgerWriter } from '../../ledger/writer.ts'
import { ExploratoryRun } from '../exploratory.ts'
import { failureOf } from '../failure.ts'
import { OpenLedger } from '../ledger.ts'
import { clientEnvironment } from '../pipe/client-environment.ts'
import { hostOf } from '../pipe/ledger-host.ts'
import { type PipeHost, PipeServer } from '../pipe/server.ts'
import type { RunLog } from '../run-log.ts'
import { type CaptureOptions, type Command, captureCommand, pathsIn } from './capture.ts'
import { describeEnding, type Ending, inheritedBy, startChild } from './child.ts'
import { fixedPathsIn } from './fixed-paths.ts'
import { isFile, Project, unwrittenOf } from './project.ts'
import { ProjectWatch, stampOf } from './project-watch.ts'
import { runsWithin } from './runs-within.ts'
import { Session } from './session.ts'
import { passSignals } from './signals.ts'
import { WriteWatch } from './write-watch.ts'

export interface ExecOptions extends CaptureOptions {
  readonly ledger?: string | URL
  /** Of the command's run. By default, that of its script or its program. */
  readonly name?: string
}

export interface RecordedCommand extends Ending {
  readonly stream: string
  /** Those that the command started. */
  readonly runs: readonly string[]
  /** Declared, and not there at the end. */
  readonly missingOutputs: readonly string[]
  /** Declared and there, but not written by the command. */
  readonly untouchedOutputs: readonly string[]
}

/** Runs a command on this process's input and output, and records it with the runs that it starts. */
export async function recordCommand(
  args: readonly string[],
  options: ExecOptions = {},
): Promise<RecordedCommand> {
  const project = Project.around()
  const command = await captureCommand(args, project, options)
  const writer = LedgerWriter.create(openStore(options.ledger))
  const { location } = writer.store
  const ledger = new OpenLedger(writer)
  const run = await ledger.start(options.name ?? nameOf(args, project), { command })
  const log = ExploratoryRun.logOf(run)
  const host = hostOf(ledger, location, run.stream)
  const loaded: string[] = []
  const server = new PipeServer({ ...host, describe: noteOnce(log, project, command, loaded) })
  let child: ChildProcess | undefined
  const stopPassing = passSignals(() => child)
  try {
    await server.listen()
    const session = Session.create(server.folder, { ledger: location, command: run.stream })
    const env = { ...clientEnvironment(server.path), ...session.variables }
    const files = Object.keys(command.files).map((name) => project.pathOf(name))
    const watch = new WriteWatch(project, [...pathsIn(args, project), ...fixedPathsIn(args, files)])
    const projectWatch = new ProjectWatch(project, location)
    const declared = command.outputs.map((name) => project.pathOf(name))
    const stamps = new Map(project.filesIn(declared).map((path) => [path, stampOf(path)]))
    const started = await startChild(args, { stdio: inheritedBy(args), env }).catch(async (error) => {
      await run.finish({ error })
      throw error
    })
    child = started.child
    const ending = await started.ended
    await server.drain()

    const written = watch.written(fixedPathsIn([], loaded)).map((path) => project.nameOf(path))
    const note = { ...(written.length > 0 && { written }), ...projectWatch.traces() }
    if (Object.keys(note).length > 0) log.record('command.noted', note)
    const outputs = project.hashes(
      project.filesIn(declared).filter((path) => stampOf(path) !== stamps.get(path)),
    )
    log.record('command.ended', { ...ending, outputs })
    const failure = server.failure ?? (ending.exit === 0 ? undefined : describeEnding(ending))
    log.record(
      'run.finished',
      failure ? { status: 'failed', error: failureOf(failure) } : { status: 'completed' },
    )
    await run.flush()
    if (server.failure) throw server.failure
    const runs = runsWithin(writer, run.stream).map(({ stream }) => stream)
    const unwritten = unwrittenOf(project, options.output ?? [], outputs)
    return {
      stream: run.stream,
      ...ending,
      runs,
      missingOutputs: unwritten.filter((path) => !existsSync(path)),
      untouchedOutputs: unwritten.filter((path) => existsSync(path)),
    }
  } finally {
    stopPassing()
    server.remove()
    await ledger.close()
  }
}

/** `python train.py` is named `train.py`. */
function nameOf(args: readonly string[], project: Project): string {
  const script = pathsIn(args.slice(0, 4), project).find(isFile) ?? args[0]!
  return redact(basename(script)).slice(0, LIMITS.nameLength).toWellFormed()
}

/** A client describes itself as each run starts and ends. Only what is new is recorded, and added to `loaded`. */
function noteOnce(log: RunLog, project: Project, command: Command, loaded: string[]): PipeHost['describe'] {
  const [files, versions] = [new Set(Object.keys(command.files)), new Set(Object.keys(command.versions))]
  const isNew = (seen: Set<string>, name: string): boolean => seen.size < seen.add(name).size
  return (described, given) => {
    const paths = described.filter((path) => project.holds(path) && isNew(files, project.nameOf(path)))
    loaded.push(...paths)
    const fresh = Object.entries(given).filter(([name]) => isNew(versions, name))
    if (paths.length + fresh.length > 0)
      log.record('command.noted', { files: project.hashes(paths), versions: Object.fromEntries(fresh) })
  }
}
