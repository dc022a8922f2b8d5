import { readdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { describe, expect, it, onTestFinished } from 'vitest'
import { antelog } from '../../../testing/command.ts'
import { scratch } from '../../../testing/scratch.ts'
import { freePort } from '../../../testing/stores/postgres.ts'
import { openStore } from '../open.ts'
import { isMeantForServer, parseAddress } from './address.ts'

describe('the URL of a server', () => {
  it.each([
    ['postgres://ann:s3cret@127.0.0.1:5433/lab?sslmode=verify-full', 'postgres://127.0.0.1:5433/lab'],
    [' PostgreSQL://ann:s3@cret@[::1]/lab?password=s3cret&Ledger=one\n', 'postgresql://[::1]/lab?ledger=one'],
    ['postgres:///lab?host=/run/postgresql', 'postgres:///lab'],
    [
      'esdb://ann:s3cret@127.0.0.1:2113,127.0.0.2:2113/?ledger=a.b',
      'esdb://127.0.0.1:2113,127.0.0.2:2113?ledger=a.b',
    ],
  ])('%j is shown as %s', (url, name) => {
    const store = openStore(url)
    expect(store.name).toBe(name)
    expect(`${store.cacheFolder} ${store.stamp()}`).not.toMatch(/ann|s3/)
  })

  it.each([
    ['postgres://ann:12/s3cret@127.0.0.1/lab', 'percent-encode'],
    ['postgres://ann:s3cret#@127.0.0.1/lab', 'percent-encode'],
    ['postgres://ann:?s3cret@127.0.0.1/lab', 'percent-encode'],
    ['postgres://ann:s3cret%@127.0.0.1/lab', 'percent-encode'],
    ['postgres:/ann:s3cret@127.0.0.1/lab', 'cannot be read'],
    ['ann:s3cret@127.0.0.1/lab', 'cannot be read'],
    ['jdbc:postgresql://127.0.0.1/lab?password=s3cret', 'cannot be read'],
    ['host=127.0.0.1 password=s3cret', 'cannot be read'],
    ['postgress://ann:s3cret@127.0.0.1/lab', 'no store for postgress://'],
    ['postgres://ann:s3cret/lab', 'wrong host or port'],
    ['postgres://127.0.0.1:70000/lab', 'wrong host or port'],
    ['kurrentdb://ann:s3cret@', 'wrong host or port'],
    ['kurrentdb://127.0.0.1/forage', '?ledger=NAME'],
    ['postgres://127.0.0.1/lab?ledger=', 'wrong ledger='],
    ["postgres://127.0.0.1/lab?ledger=a';--", 'wrong ledger='],
    ['postgres://127.0.0.1/lab?ledger=a&ledger=b', 'wrong ledger='],
    ['postgres://127.0.0.1/lab?timeoutSeconds=soon', 'wrong timeoutSeconds='],
  ])('%j is refused without being quoted', (url, cause) => {
    expect(isMeantForServer(url)).toBe(true)
    expect(() => parseAddress(url)).toThrow(cause)
    expect(() => parseAddress(url)).toThrow(
      expect.objectContaining({ code: 'bad-input', message: expect.not.stringContaining('s3cret') }),
    )
  })

  it.each(['postgres', './kurrentdb/a', 'C:\\runs\\me@lab', '/home/ann@lab/12:00/.antelog'])(
    '%j is a path',
    (path) => {
      expect(isMeantForServer(path)).toBe(false)
    },
  )
})

describe('the command', () => {
  async function failure(url: string): Promise<string> {
    const cwd = scratch()
    const { status, stdout, stderr } = await antelog(['ls', '--json', '--ledger', url], { cwd })
    expect([status, readdirSync(cwd)]).toEqual([2, []])
    expect(stdout + stderr).not.toContain('s3cret')
    expect(stderr).toMatch(/^antelog: .*\n$/)
    return stderr
  }

  it.each([
    ['postgres://ann:s3cret@HOST/lab?leger=a', 'an option that is none of ledger,'],
    ['kurrentdb://ann:s3cret@HOST?s3cret=1', 'an option that is none of ledger,'],
    ['kurrentdb://ann:s3cret@HOST?tls=no', 'expected true or false'],
    ['kurrentdb://ann:s3cret@HOST?TLS=false', 'would send the password in clear'],
    ['postgres://ann:s3cret@HOST/lab', 'that the server is up'],
    ['kurrentdb://ann:s3cret@HOST', 'that the server is up'],
  ])('says what is wrong with %s', async (url, cause) => {
    expect(await failure(url.replace('HOST', `127.0.0.1:${await freePort()}`))).toContain(cause)
  })

  it.each(['postgres', 'kurrentdb'])(
    'gives up on a %s server that never answers, and ends',
    async (scheme) => {
      const port = await freePort()
      const silent = createServer((socket) => socket.on('error', () => {})).listen(port, '127.0.0.1')
      onTestFinished(() => void silent.close())
      expect(await failure(`${scheme}://ann:s3cret@127.0.0.1:${port}?timeoutSeconds=1`)).toContain(
        'no answer for 1 s',
      )
    },
  )
})
