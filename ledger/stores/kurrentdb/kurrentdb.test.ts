import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import {
  binaryEvent,
  KurrentDBClient,
  MaxAppendSizeExceededError,
  WrongExpectedVersionError,
} from '@kurrent/kurrentdb-client'
import { describe, expect, it, onTestFinished } from 'vitest'
import { verify } from '../../../index.ts'
import { lacking } from '../../../testing/command.ts'
import { scratch } from '../../../testing/scratch.ts'
import { eventsOf, logOf, storeAt, writeRun, writerAt } from '../../../testing/stores/ledgers.ts'
import { DOUBLE, KURRENTDB, startDouble, useServer } from '../../../testing/stores/servers.ts'

for (const kind of [DOUBLE, KURRENTDB]) {
  describe.skipIf(kind.isSkipped)(kind.title, () => {
    const server = useServer(kind)

    function connect(): KurrentDBClient {
      const client = KurrentDBClient.connectionString(server.url)
      onTestFinished(() => client.dispose())
      return client
    }

    function recorded(): { ledger: string; name: string } {
      const ledger = server.fresh()
      const writer = writerAt(ledger)
      writeRun(writer, 'a', { loss: NaN, 10: 1, 2: 1 })
      writer.close()
      return { ledger, name: /ledger=(.*)/.exec(ledger)![1]! }
    }

    // The double is worth something only as far as these hold of the real server too.
    it('knows a repeated append by its ids, and limits its size', async () => {
      const [client, stream] = [connect(), `antelog_test-${randomUUID()}`]
      const event = (bytes = 1) => binaryEvent({ type: 'test', data: new Uint8Array(bytes) })
      const first = event()
      await client.appendToStream(stream, first, { streamState: 'no_stream' })
      await client.appendToStream(stream, event(), { streamState: 0n })
      const repeat = await client.appendToStream(
        stream,
        { ...event(2), id: first.id },
        { streamState: 'no_stream' },
      )
      expect(repeat.nextExpectedRevision).toBe(0n)
      await expect(client.appendToStream(stream, event(), { streamState: 0n })).rejects.toThrow(
        WrongExpectedVersionError,
      )
      // Servers after 25.0 take more.
      if (kind === DOUBLE)
        await expect(client.appendToStream(stream, event(1024 * 1024))).rejects.toThrow(
          MaxAppendSizeExceededError,
        )
    })

    it('shows each line as an event of its own type, at its position, with its exact bytes', async () => {
      const { ledger, name } = recorded()
      const seen: unknown[] = []
      for await (const { event } of connect().readStream(`antelog-${name}`))
        seen.push([Number(event!.revision), event!.type, Buffer.from(event!.data as Uint8Array).toString()])
      const lines = logOf(ledger).toString().split('\n')
      expect(seen).toEqual(eventsOf(ledger).map(({ type }, position) => [position, type, lines[position]]))
    })

    const LOSSES: [string, (client: KurrentDBClient, name: string) => Promise<unknown>, string][] = [
      [
        '$tb',
        (client, name) => client.setStreamMetadata(`antelog-${name}`, { truncateBefore: 2 }),
        'was truncated',
      ],
      [
        '$tb past its end',
        (client, name) => client.setStreamMetadata(`antelog-${name}`, { truncateBefore: 99 }),
        'was truncated',
      ],
      [
        '$maxCount',
        (client, name) => client.setStreamMetadata(`antelog-${name}`, { maxCount: 3 }),
        'was truncated',
      ],
      ['a soft delete', (client, name) => client.deleteStream(`antelog-${name}`), 'was deleted'],
      ['a tombstone', (client, name) => client.tombstoneStream(`antelog-${name}`), 'was deleted'],
      [
        'deleted checkpoints',
        (client, name) => client.deleteStream(`antelog_checkpoints-${name}`),
        'checkpoint is missing',
      ],
      [
        'a soft delete of both',
        (client, name) =>
          Promise.all([
            client.deleteStream(`antelog-${name}`),
            client.deleteStream(`antelog_checkpoints-${name}`),
          ]),
        'was deleted',
      ],
    ]

    it.each(LOSSES)(
      'calls a ledger damaged after %s, and writes nothing to it',
      async (_name, lose, cause) => {
        const { ledger, name } = recorded()
        await lose(connect(), name)
        expect((await verify({ ledger, workers: 1 })).fault?.message).toContain(cause)
        expect(() => writerAt(ledger)).toThrow(
          expect.objectContaining({ code: 'damaged', message: expect.stringContaining(cause) }),
        )
      },
    )

    it.each([{ maxAge: 86_400 }, { maxCount: 1000 }])(
      'refuses a stream that is set to lose events by %j',
      async (metadata) => {
        const { ledger, name } = recorded()
        await connect().setStreamMetadata(`antelog-${name}`, metadata)
        expect(() => writerAt(ledger)).toThrow('will drop its oldest events')
        await expect(verify({ ledger, workers: 1 })).rejects.toMatchObject({ code: 'refused' })
      },
    )

    it("frees a dead writer's claim, and keeps a live one's", async () => {
      const { ledger, name } = recorded()
      const metadata = { writer: 'dead', tickets: [['run/dead', null]] }
      storeAt(ledger).claim('run/live')
      await connect().appendToStream(
        `antelog_leases-${name}`,
        binaryEvent({ type: 'leases', data: new Uint8Array(), metadata }),
      )
      const store = storeAt(ledger)
      expect(store.claim('run/dead')).toBeUndefined()
      while (!store.claim('run/dead')) await setTimeout(500)
      expect(store.claim('run/live')).toBeUndefined()
    })
  })
}

const noOpenssl = lacking('openssl', spawnSync('openssl', ['version']).status === 0)

describe.skipIf(noOpenssl)(`a server with TLS and logins${noOpenssl ? ` (${noOpenssl})` : ''}`, () => {
  const folder = scratch()
  const password = 's3cret/@:% +é'
  const server = useServer({
    start() {
      const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'
      const leaf =
        '-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false'
      for (const rest of [
        '-subj /CN=authority -keyout ca.key -out ca.pem',
        `-subj /CN=localhost -keyout key.pem -out cert.pem ${leaf}`,
      ])
        expect(spawnSync('openssl', `${request} ${rest}`.split(' '), { cwd: folder }).status).toBe(0)
      const secure = {
        keyFile: join(folder, 'key.pem'),
        certFile: join(folder, 'cert.pem'),
        login: `ann:${password}`,
      }
      return startDouble({ batchAppend: true, secure })
    },
  })
  const urlWith = (given: string) =>
    server.fresh().replace('127.0.0.1', `ann:${encodeURIComponent(given)}@localhost`)
  const authority = `&tlsCAFile=${join(folder, 'ca.pem')}`

  it('takes the right login', async () => {
    const ledger = urlWith(password) + authority
    writeRun(writerAt(ledger), 'a')
    expect(await verify({ ledger, workers: 1 })).toMatchObject({ status: 'intact', exploratoryRuns: 1 })
  })

  it('refuses a wrong one, and does not quote it', () => {
    expect(() => writerAt(urlWith('s3cret') + authority)).toThrow(
      expect.objectContaining({
        code: 'refused',
        message: expect.stringMatching(/^(?!.*s3cret).*access was denied/),
      }),
    )
  })

  it('is not trusted without its authority', () => {
    expect(() => writerAt(`${urlWith(password)}&retrySeconds=0.1`)).toThrow('tlsCAFile')
  })
})
