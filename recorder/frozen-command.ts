import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { PlannedRun } from '../domain/schedule.ts'
import { AntelogError, messageOf } from '../events/errors.ts'
import { sha256 } from '../events/hash.ts'
import type { Failure } from '../events/types.ts'
import { createRandom } from '../seeds/random.ts'
import type { StudyRun } from './api.ts'
import { describeEnding, type Ending, startChild } from './exec/child.ts'
import { Project } from './exec/project.ts'
import type { SourceFiles } from './frozen-sources.ts'
import { clientEnvironment } from './pipe/client-environment.ts'
import { ServedRun } from './pipe/served-run.ts'
import { PipeServer } from './pipe/server.ts'
import type { RunLog } from './run-log.ts'
import type { StudyDefinition } from './study.ts'

/** The command crashed, so a replay stops where its record does. */
export class Stopped extends Error {}

const ERROR_TAIL_CHARACTERS = 2000
const MOST_UNFROZEN_FILES = 100
/** What a user, a batch system or a lack of memory ends a process with. It is no result of the study's. */
const FROM_OUTSIDE = ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP']

/** It acts when its input closes: as the run ends, when the watchdog ends this thread, or when Antelog is killed. */
const REAPER = 'read _; kill -s KILL -- "-$0"; rm -rf "$1"'

/** Runs a plan's command for each planned run, in a fresh copy of the frozen sources. */
export class FrozenCommand {
  /** As the last run's client gave them. */
  versions: Readonly<Record<string, string>> | undefined
  /** A command draws its own random numbers, so it has no frozen kit. */
  readonly kit = { createRandom }
  private readonly files: SourceFiles
  private server: PipeServer | undefined

  constructor(
    code: string,
    private readonly args: readonly string[],
    /** Ends the whole job and fails no run. */
    private readonly abort: (error: unknown) => never,
  ) {
    this.files = JSON.parse(code)
  }

  /** Its worlds live in its own process, so it offers no factory. */
  instantiate(): Pick<StudyDefinition, 'run' | 'worlds'> {
    return { run() {} }
  }

  async run(handle: StudyRun, log: RunLog, { labels, seeds }: PlannedRun, sealed: boolean): Promise<void> {
    const briefing = { ...labels, seed: undefined, seeds: seeds.map(BigInt), params: handle.params, sealed }
    let [isStarted, failure] = [false, undefined as Failure | undefined]
    const served = new ServedRun(handle, log, {
      briefing: { plan: briefing },
      // The run ends with its process, whose exit status still counts.
      finish: ({ error }) => {
        failure = error
        return log.journal.sealed()
      },
    })
    const server: PipeServer = new PipeServer({
      start() {
        if (isStarted)
          throw new AntelogError('refused', "a study's command records one run, and has started it already")
        isStarted = true
        return served
      },
      describe: (files, versions) => {
        this.versions = { ...this.versions, ...versions, ...hashUnfrozen(files, server.folder) }
      },
      onHalt: () => halt.abort(),
    })
    const halt = new AbortController()
    this.server = server
    const { ending, lastWords } = await this.execute(server, halt.signal).catch(this.abort)
    // A missing interpreter or package is no result of the study's, and a failed run could never be done again.
    if (!isStarted) {
      const cause = `${this.args.join(' ')} never started its run: ${describeEnding(ending)}${lastWords}`
      this.abort(
        new AntelogError(
          'bad-input',
          `${cause}. It runs in a copy of the plan's \`sources\` alone. No run has failed: remove the cause, and start again`,
        ),
      )
    }
    if (log.journal.halt) throw log.journal.halt
    if (server.failure) throw server.failure
    if (FROM_OUTSIDE.includes(ending.signal ?? '')) {
      const cause = `${log.journal.stream}: ${describeEnding(ending)}. No run has failed: start again to resume`
      this.abort(new AntelogError('incomplete', cause))
    }
    if (ending.signal) throw new Stopped(describeEnding(ending))
    if (failure && !(failure.name === 'Exhausted' && log.exhausted.run))
      throw new Error(`${failure.name}: ${failure.message}`)
    if (!failure && ending.exit !== 0) throw new Error(describeEnding(ending) + lastWords)
    if (log.state.open.size > 0) throw new Error('it ended with an action unanswered')
  }

  locate(): string | undefined {
    return this.server?.site
  }

  describe(error: unknown): string {
    return messageOf(error)
  }

  private async execute(
    server: PipeServer,
    halt: AbortSignal,
  ): Promise<{ ending: Ending; lastWords: string }> {
    try {
      const cwd = this.unpack(new Project(join(server.folder, 'sources')))
      await server.listen()
      const env = { ...clientEnvironment(server.path), PWD: cwd }
      const { child, ended } = await startChild(this.args, {
        cwd,
        env,
        stdio: ['ignore', 'pipe', 'pipe'],
        detached: true,
      })
      const reaper = spawn('sh', ['-c', REAPER, `${child.pid}`, server.folder], {
        stdio: ['pipe', 'ignore', 'ignore'],
        detached: true,
      })
      const [closed, reaped] = [once(child, 'close'), once(reaper, 'exit')]
      halt.addEventListener('abort', () => reaper.stdin.destroy())
      let tail = ''
      child.stdout!.on('data', (bytes) => process.stdout.write(bytes))
      child.stderr!.setEncoding('utf8').on('data', (text: string) => {
        process.stdout.write(text)
        tail = (tail + text).slice(-ERROR_TAIL_CHARACTERS)
      })
      const ending = await ended
      await server.drain()
      reaper.stdin.destroy()
      await Promise.all([reaped, Promise.race([closed, sleep(1000, undefined, { ref: false })])])
      const lastLine = tail.trimEnd().split('\n').at(-1)
      return { ending, lastWords: lastLine ? ` after "${lastLine}"` : '' }
    } finally {
      server.remove()
    }
  }

  private unpack(project: Project): string {
    mkdirSync(project.root)
    for (const [name, content] of Object.entries(this.files)) {
      const path = project.pathOf(name)
      if (!project.holds(path))
        throw new AntelogError('bad-plan', `the frozen source ${name} lies outside its folder`)
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, typeof content === 'string' ? Buffer.from(content, 'base64') : content.join('\n'), {
        mode: 0o755,
      })
    }
    return project.root
  }
}

/** The user's own code that was loaded from outside the copy, so that a report names it, and any change to it. */
function hashUnfrozen(files: readonly string[], copy: string): Record<string, string> {
  const inside = realpathSync(copy) + sep
  const unfrozen = files.filter((file) => existsSync(file) && !realpathSync(file).startsWith(inside))
  // The rest of a path would tell of the author's machine.
  const nameOf = (file: string): string => file.split(sep).slice(-2).join('/')
  return Object.fromEntries(
    unfrozen
      .slice(0, MOST_UNFROZEN_FILES)
      .map((file) => [nameOf(file), sha256(readFileSync(file)).slice(0, 12)]),
  )
}
