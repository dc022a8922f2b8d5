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

export function describeEnding({ exit, signal }: Ending): string {
  return signal ? `it was ended by ${signal}` : `it exited with status ${exit}`
}
