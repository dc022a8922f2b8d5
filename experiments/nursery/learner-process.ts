// A learner as a command: one line of JSON to its input, and one line back from its output.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'

export interface LearnerProcess {
  ask(request: object): Promise<Record<string, unknown>>
  stop(): Promise<void>
}

/** The command runs without a shell, and is killed after `limitSeconds`. Its standard error is the user's. */
export function startProcess([program, ...args]: readonly string[], limitSeconds: number): LearnerProcess {
  const child = spawn(program!, args, {
    stdio: ['pipe', 'pipe', 'inherit'],
    timeout: limitSeconds * 1000,
    killSignal: 'SIGKILL',
  })
  const ending = once(child, 'exit').then(
    ([code, signal]) =>
      child.killed ? `passed its limit of ${limitSeconds} s` : `ended with ${signal ?? `status ${code}`}`,
    (error: NodeJS.ErrnoException) => `could not be started (${error.code})`,
  )
  // A broken pipe means that the learner has ended, which `ask` reports with the cause.
  child.stdin.on('error', () => {})
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()

  return {
    async ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`)
      const line = await lines.next()
      if (line.done)
        throw new Error(`the learner gave no answer, and ${await ending}: check its command and its messages`)
      return parseReply(line.value)
    },
    async stop() {
      child.stdin.end()
      await ending
    },
  }
}

function parseReply(line: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) }
  } catch {
    throw new Error('the learner wrote a line that is not JSON: send its other output to standard error')
  }
}
