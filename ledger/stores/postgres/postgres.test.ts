import pg from 'pg'
import { describe, expect, it, onTestFinished } from 'vitest'
import { sha256 } from '../../../events/hash.ts'
import { verify } from '../../../index.ts'
import { logOf, storeAt, writeRun, writerAt } from '../../../testing/stores/ledgers.ts'
import { POSTGRES, useServer } from '../../../testing/stores/servers.ts'

const MEBIBYTE = 1024 * 1024

describe.skipIf(POSTGRES.isSkipped)(POSTGRES.title, () => {
  const server = useServer(POSTGRES)
  const nameOf = (ledger: string) => new URL(ledger).searchParams.get('ledger')
  const changed = (parts: Partial<URL>) => Object.assign(new URL(server.fresh()), parts).href

  async function connect(): Promise<pg.Client> {
    const client = new pg.Client(server.url)
    await client.connect()
    onTestFinished(() => client.end())
    return client
  }

  it('refuses to update, delete or truncate', async () => {
    const ledger = server.fresh()
    writerAt(ledger).store.writeBlob(sha256('a'), Buffer.from('a'))
    const client = await connect()
    const mine = `WHERE ledger = '${nameOf(ledger)}'`
    for (const table of ['antelog.batches', 'antelog.checkpoints', 'antelog.blob_pieces']) {
      for (const change of [
        `UPDATE ${table} SET ledger = 'x' ${mine}`,
        `DELETE FROM ${table} ${mine}`,
        `TRUNCATE ${table}`,
      ]) {
        await expect(client.query(`BEGIN; ${change}`)).rejects.toThrow(`${table} is append-only`)
        await client.query('ROLLBACK')
      }
    }
  })

  it('reads a long log the same whether or not it has read ahead', () => {
    const writer = writerAt(server.fresh())
    for (let run = 0; run < 14; run++)
      writeRun(writer, `run${run}`, ...Array(9).fill({ text: `${run}`.repeat(40_000) }))
    const { store } = writer
    const whole = store.read({ position: 0, offset: 0 }, 64 * MEBIBYTE)
    expect(whole.length).toBe(writer.chain.cursor.offset)
    for (const offset of [0, 1.7, 3.7, 3.9, 0.2, 5, 2.5, 4.5, 6.4].map((at) => Math.floor(at * MEBIBYTE))) {
      const read = store.read({ position: 0, offset }, 2 * MEBIBYTE)
      expect(sha256(read)).toBe(sha256(whole.subarray(offset, offset + 2 * MEBIBYTE)))
    }
  })

  it('shows each line in a view', async () => {
    const ledger = server.fresh()
    writeRun(writerAt(ledger), '实验', { loss: 1 })
    const { rows } = await (await connect()).query(
      'SELECT position, line FROM antelog.events WHERE ledger = $1 ORDER BY 1',
      [nameOf(ledger)],
    )
    const lines = logOf(ledger).toString().trimEnd().split('\n')
    expect(rows).toEqual(lines.map((line, position) => ({ position: `${position}`, line })))
  })

  it.each([
    ['first_position = 2', 'position 2: a batch is missing'],
    ['first_position > 2', 'the log was cut off here'],
    ['true', 'the log is empty'],
  ])('finds the batches that an administrator removed where %s', async (where, cause) => {
    const ledger = server.fresh()
    const writer = writerAt(ledger)
    for (const name of ['a', 'b']) writeRun(writer, name)
    writer.close()
    await (await connect()).query(
      `SET session_replication_role = replica; DELETE FROM antelog.batches WHERE ledger = '${nameOf(ledger)}' AND ${where}`,
    )
    expect((await verify({ ledger })).fault?.message).toContain(cause)
  })

  it('names a refused login and an absent database, and no password', () => {
    const fails = (code: string, message: RegExp) =>
      expect.objectContaining({ code, message: expect.stringMatching(message) })
    expect(() => storeAt(changed({ password: 's3cret' })).exists()).toThrow(
      fails('refused', /^(?!.*s3cret).*authentication failed/),
    )
    expect(() => storeAt(changed({ pathname: '/absent' })).exists()).toThrow(
      fails('not-found', /"absent" does not exist/),
    )
  })

  it('needs only the rights that the manual lists', async () => {
    const ledger = server.fresh()
    writerAt(ledger)
    const client = await connect()
    const user = nameOf(ledger)!.replace('-', '_')
    const password = "p@ss/w:o#r%d ?'"
    await client.query(`
      CREATE ROLE ${user} LOGIN PASSWORD ${client.escapeLiteral(password)};
      GRANT USAGE ON SCHEMA antelog TO ${user}; GRANT SELECT ON ALL TABLES IN SCHEMA antelog TO ${user}`)
    onTestFinished(async () => void (await client.query(`DROP OWNED BY ${user}; DROP ROLE ${user}`)))
    const login = { username: user, password: encodeURIComponent(password) }
    expect((await verify({ ledger: Object.assign(new URL(ledger), login) })).status).toBe('intact')
    expect(() => writerAt(changed(login))).toThrow(expect.objectContaining({ code: 'refused' }))
    await client.query(`GRANT INSERT ON ALL TABLES IN SCHEMA antelog TO ${user}`)
    const writer = writerAt(changed(login))
    writeRun(writer, 'allowed')
    writer.close()
  })
})
