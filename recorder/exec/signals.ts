import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'

const PASSED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const

/** `-p` finds it among the system's own programs, whatever PATH holds. SIGQUIT must leave no core file. */
const WITNESS = 'ulimit -c 0; exec "$(command -pv cat)"'

/**
 * Keeps this process alive through signals, and sees that the child gets each once. Returns what stops that.
 * One that was sent to the whole group, as Ctrl-C is, has reached the child already. Node does not tell who was
 * addressed, so an idle `cat` in the group is the witness: it has died of the signal only if the group got it.
 */
export function passSignals(childOf: () => ChildProcess | undefined): () => void {
  const summon = (): { witness: ChildProcess; fate: Promise<unknown> } => {
    const witness = spawn('sh', ['-c', WITNESS], { stdio: ['pipe', 'ignore', 'ignore'] })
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
