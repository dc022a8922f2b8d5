import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { sha256 } from '../events/hash.ts'
import { admitKey, audit, bundle, publicKey, replay, verify, withdrawBlob } from '../index.ts'
import { blobPath } from '../ledger/stores/files.ts'
import { copyOf, recordAnswers, says } from '../testing/answered.ts'
import { antelog } from '../testing/command.ts'
import { rawEvents, rawLines } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

test('a stranger is told how to be admitted, and can then write', async () => {
  const { ledger } = await recordAnswers()
  const guest = { env: { ANTELOG_KEY_FILE: join(scratch(), 'guest.pem') } }
  const key = (await antelog(['key'], guest)).stdout.trim()
  expect(statSync(guest.env.ANTELOG_KEY_FILE).mode & 0o077).toBe(0)
  const admit = ['key', 'admit', key, '--ledger', ledger]
  expect(await antelog(admit, guest)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`"antelog key admit ${key}"`),
  })
  expect((await antelog(admit)).stdout).toContain('is now admitted')
  expect((await antelog(['freeze', studyFile(''), '--ledger', ledger], guest)).status).toBe(0)
  expect([await admitKey(key, { ledger }), await admitKey(publicKey(), { ledger })]).toEqual([false, false])
  await expect(admitKey(key.slice(1), { ledger })).rejects.toThrow('44 characters')
  await expect(admitKey(key, { ledger: join(scratch(), 'none') })).rejects.toThrow('there is no ledger')
  expect([...rawEvents(ledger)].filter(({ type }) => type === 'key.added')).toHaveLength(1)
  expect((await verify({ ledger })).status).toBe('intact')
})

describe('case 10: a withdrawn blob', () => {
  const secret = sha256('token-4711')
  let recorded
  beforeAll(async () => {
    recorded = (await recordTrial('run.output("log", blob("token-" + 4711))')).ledger
  })

  test('is gone, the ledger and its bundle still verify, and an audit is incomplete', async () => {
    const ledger = copyOf(recorded)
    const withdrawn = await antelog([
      'withdraw',
      secret.toUpperCase(),
      '--reason',
      'it held a token',
      '--ledger',
      ledger,
    ])
    expect([withdrawn.status, existsSync(join(ledger, blobPath(secret)))]).toEqual([0, false])
    const packed = await bundle(join(scratch(), 'evidence.zip'), { ledger })
    expect(packed).toMatchObject({ blobs: 1, withdrawn: 1 })
    for (const checked of [ledger, packed.path]) {
      const report = await verify({ ledger: checked })
      expect(report.status).toBe('intact')
      expect(says(report.notShown, 'withdrawn')[0]).toContain('it held a token')
    }
    expect(await antelog(['audit', ledger, '--workers', '1'])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('1 blob withdrawn'),
    })
  })

  test('can be declared after it was deleted by hand', async () => {
    const ledger = copyOf(recorded)
    rmSync(join(ledger, blobPath(secret)))
    expect((await verify({ ledger })).fault?.message).toContain('antelog withdraw')
    await withdrawBlob(secret, { ledger, reason: 'a token' })
    expect((await verify({ ledger })).status).toBe('intact')
  })

  test('is deleted by a second call where the first was cut short, with no second event', async () => {
    const ledger = copyOf(recorded)
    await withdrawBlob(secret, { ledger, reason: 'a token' })
    const lines = [...rawLines(ledger)]
    writeFileSync(join(ledger, blobPath(secret)), 'token-4711')
    expect((await bundle(join(scratch(), 'evidence.zip'), { ledger })).withdrawn).toBe(1)
    expect((await withdrawBlob(secret, { ledger, reason: 'a token' })).isNew).toBe(false)
    expect([existsSync(join(ledger, blobPath(secret))), [...rawLines(ledger)]]).toEqual([false, lines])
  })

  test("keeps a study from being replayed where it is the study's code", async () => {
    const ledger = copyOf(recorded)
    const code = [...rawEvents(ledger)].find(({ type }) => type === 'study.frozen').data.code.$blob
    await withdrawBlob(code, { ledger, reason: 'not ours to give' })
    const report = await audit({ ledger })
    expect(report).toMatchObject({
      status: 'incomplete',
      studies: [{ lack: expect.stringContaining('not ours to give') }],
    })
    expect(says(report.shown, 'identical')).toEqual([])
    await expect(replay('trial', { ledger })).rejects.toMatchObject({ code: 'withdrawn' })
  })

  test('must be in the ledger, and needs a reason', async () => {
    await expect(withdrawBlob(sha256('other'), { ledger: recorded, reason: 'x' })).rejects.toThrow(
      'is absent',
    )
    await expect(withdrawBlob('../checkpoint', { ledger: recorded, reason: 'x' })).rejects.toThrow(
      '64 hex digits',
    )
    await expect(withdrawBlob(secret, { ledger: recorded, reason: ' ' })).rejects.toThrow('needs a reason')
  })

  test('is not excused by a withdrawal that no seal covers', async () => {
    const [honest, forged] = [copyOf(recorded), copyOf(recorded)]
    await withdrawBlob(secret, { ledger: honest, reason: 'a token' })
    const log = (ledger) => join(ledger, 'log/000000000000.jsonl')
    appendFileSync(
      log(forged),
      readFileSync(log(honest))
        .subarray(statSync(log(forged)).size)
        .toString()
        .replace('a token', 'another'),
    )
    expect((await verify({ ledger: forged })).status).toBe('interrupted')
    rmSync(join(forged, blobPath(secret)))
    expect((await verify({ ledger: forged })).fault.message).toContain('is absent')
  })
})
