import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { AntelogError, messageOf } from '../../events/errors.ts'
import { pathInArgument } from './project.ts'

/** How a command ended: with a status, or by a signal. */
export interface Ending {
  readonly exit?: number | undefined
  readonly signal?: string | undefined
}

const PASSED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const

/** Resolves once the command is running. */
export async function startChild(
  [program, ...args]: readonly string[],
  options: SpawnOptions,
): Promise<{ child: ChildProcess; ended: Promise<Ending> }> {
  const child = spawn(program!, args, options)
  const ended = new Promise<Ending>((resolve) =>
    child.once('exit', (exit, signal) => resolve({ exit: exit ?? undefined, signal: signal ?? undefined })),
  )
  await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
    const cause =
      error.code === 'ENOENT' ? 'there is no such program. Check its name and PATH' : messageOf(error)
    throw new AntelogError('not-found', `cannot run ${program}: ${cause}`)
  })
  return { child, ended }
}

/** The standard streams, and each descriptor that an argument names, as a shell's `<(…)` does. */
export function inheritedBy(args: readonly string[], output = 1): (number | 'ignore')[] {
  const named = args
    .map(pathInArgument)
    .filter((path) => /^\/dev\/fd\/\d{1,3}$/.test(path) && existsSync(path))
  const passed = [0, 2, ...named.map((path) => Number(basename(path)))]
  return Array.from({ length: Math.max(...passed) + 1 }, (_, at) =>
    at === 1 ? output : passed.includes(at) ? at : 'ignore',
  )
}

/**
 * Keeps this process alive through signals, and sees that the child gets each once. Returns what stops that.
 * One that was sent to the whole group, as Ctrl-C is, has reached the child already. Node does not tell who was
 * addressed, so an idle `cat` in the group is the witness: it has died of the signal only if the group got it.
 */
export function passSignals(childOf: () => ChildProcess | undefined): () => void {
  const summon = (): { witness: ChildProcess; fate: Promise<unknown> } => {
    const witness = spawn('sh', ['-c', 'ulimit -c 0; exec cat'], { stdio: ['pipe', 'ignore', 'ignore'] })
    return {
      witness,
      fate: once(witness, 'exit').then(
        ([, signal]) => signal,
        () => undefined,
      ),
    }
  }
  let current = summon()
  const pass = async (signal: NodeJS.Signals): Promise<void> => {
    const { witness, fate } = current
    current = summon()
    witness.stdin?.destroy()
    if ((await fate) !== signal) childOf()?.kill(signal)
  }
  for (const signal of PASSED_SIGNALS) process.on(signal, pass)
  return () => {
    for (const signal of PASSED_SIGNALS) process.off(signal, pass)
    current.witness.stdin?.destroy()
  }
}

export function describeEnding({ exit, signal }: Ending): string {
  return signal ? `it was ended by ${signal}` : `it exited with status ${exit}`
}
