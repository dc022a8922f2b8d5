// Stores block their thread, so whatever serves a test runs in a process of its own.
import { fork } from 'node:child_process'
import { once } from 'node:events'

export interface Helper {
  readonly port: number
  /** Resolves once the helper has carried out the order. */
  tell(order: object): Promise<void>
  stop(): void
}

export async function startHelper(file: string, setup: object): Promise<Helper> {
  const child = fork(new URL(file, import.meta.url), [JSON.stringify(setup)], {
    execArgv: ['--import', 'tsx'],
  })
  const [port] = await Promise.race([
    once(child, 'message'),
    once(child, 'exit').then(() => Promise.reject(new Error(`${file} did not start`))),
  ])
  return {
    port,
    async tell(order) {
      child.send(order)
      await once(child, 'message')
    },
    stop: () => void child.kill(),
  }
}

/** The helper's own side. It ends with its parent. */
export function serve(port: number, obey: (order: any) => unknown): void {
  process.on('message', async (order) => {
    await obey(order)
    process.send!('done')
  })
  process.on('disconnect', () => process.exit())
  process.send!(port)
}
