// A real PostgreSQL of one's own, on loopback, for tests and benchmarks.
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, globSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'

const PASSWORD = 'hunter2-of-the-tests'

/** The folder of the server's programs, if they are installed. */
export const POSTGRES_PROGRAMS = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...globSync('/usr/lib/postgresql/*/bin'),
].find((folder) => ['initdb', 'postgres', 'pg_isready'].every((name) => existsSync(join(folder, name))))

export interface Postgres {
  readonly url: string
  /** Stops it as a crash would, with no checkpoint, and starts it again. */
  crashAndRestart(): Promise<void>
  stop(): Promise<void>
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

export async function startPostgres(): Promise<Postgres> {
  const program = (name: string) => join(POSTGRES_PROGRAMS!, name)
  const folder = mkdtempSync(join(tmpdir(), 'antelog-postgres-'))
  // The server refuses to run as root.
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined
  if (nobody) chownSync(folder, nobody.uid, nobody.gid)
  const options = { ...nobody, cwd: folder }
  writeFileSync(join(folder, 'password'), PASSWORD)
  const layout = [
    '-D',
    'data',
    '-U',
    'antelog',
    '--pwfile=password',
    '-A',
    'scram-sha-256',
    '-E',
    'UTF8',
    '--locale=C',
    '--no-sync',
  ]
  execFileSync(program('initdb'), layout, { ...options, stdio: 'pipe' })
  const port = `${await freePort()}`
  let server: ChildProcess

  async function start(): Promise<void> {
    server = spawn(program('postgres'), ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', ''], {
      ...options,
      stdio: 'ignore',
    })
    while (spawnSync(program('pg_isready'), ['-h', '127.0.0.1', '-p', port]).status !== 0) {
      if (server.exitCode !== null) throw new Error('PostgreSQL did not start')
      await setTimeout(100)
    }
  }
  const kill = () => server.kill('SIGQUIT')
  const crash = () => kill() && once(server, 'exit')

  await start()
  process.once('exit', kill)
  return {
    url: `postgres://antelog:${PASSWORD}@127.0.0.1:${port}/postgres`,
    async crashAndRestart() {
      await crash()
      await start()
    },
    async stop() {
      await crash()
      rmSync(folder, { recursive: true })
    },
  }
}
