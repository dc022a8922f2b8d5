import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { audit, freeze, runStudy, verify } from '../index.ts'
import { findCheckpoint } from '../ledger/handed.ts'
import { formatCheckpoint } from '../ledger/note.ts'
import { copyOf, recordAnswers, says } from '../testing/answered.ts'
import { antelog } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { studyFile } from '../testing/studies.ts'

let [ledger, before, frozen, frozenCopy, after] = []
beforeAll(async () => {
  const file = studyFile('run.metric({ score: 1 })')
  ;({ ledger, checkpoint: before } = await recordAnswers())
  frozen = (await freeze(file, { ledger })).checkpoint
  frozenCopy = copyOf(ledger)
  await runStudy(file, { ledger, workers: 1 })
  after = (await freeze(file, { ledger })).checkpoint
})

const sizeOf = (checkpoint) => Number(checkpoint.split('\n')[1])

test('a checkpoint anchors the events below it, and only one between freeze and run shows that the plan came first', async () => {
  for (const [checkpoint, stage] of [
    [before, 'not frozen'],
    [frozen, 'frozen'],
    [after, 'concluded'],
  ]) {
    const report = await verify({ ledger, checkpoints: [checkpoint] })
    expect(report).toMatchObject({
      status: 'intact',
      anchors: [{ size: sizeOf(checkpoint), studies: { trial: stage } }],
    })
    expect(says(report.shown, 'anchored')[0]).toContain(`positions 0 to ${sizeOf(checkpoint) - 1}`)
    expect(says(report.shown, 'plan first')).toHaveLength(stage === 'frozen' ? 1 : 0)
    expect(says(report.notShown, 'plan first')).toHaveLength(stage === 'frozen' ? 0 : 1)
    expect(says(report.notShown, 'anchored')).toHaveLength(stage === 'concluded' ? 0 : 1)
  }
  expect(says((await verify({ ledger })).shown, 'anchored')).toEqual([])
})

test('a cut, a fork, another ledger and a changed checkpoint each fail in their own words', async () => {
  const fork = (await recordAnswers(copyOf(frozenCopy), 'other', 10)).ledger
  for (const [checked, checkpoint, kind, words] of [
    [frozenCopy, after, 'cut', 'was cut'],
    [fork, after, 'fork', 'was forked'],
    [ledger, (await recordAnswers()).checkpoint, 'other ledger', 'of another ledger'],
    [ledger, frozen.replace(/\n\d+\n/, '\n3\n'), 'unsigned', 'signature is wrong'],
  ]) {
    const report = await verify({ ledger: checked, checkpoints: [before, checkpoint] })
    expect(report).toMatchObject({
      status: 'contradicted',
      contradictions: [{ kind, message: expect.stringContaining(words) }],
    })
  }
  expect((await audit({ ledger: frozenCopy, checkpoints: [after] })).status).toBe('failed')
  const kept = join(scratch({ kept: Buffer.from(`\ufeff${after}`, 'utf16le') }), 'kept')
  expect(await antelog(['verify', fork, '--checkpoint', kept])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('was forked'),
  })
  truncateSync(kept, 2 ** 30)
  expect(await antelog(['verify', ledger, '--checkpoint', kept])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('larger than 1 MiB'),
  })
})

describe('a checkpoint that went through mail', () => {
  test.each([
    ['other line ends and blank lines', (note) => `\r\n\r\n${note.replaceAll('\n', ' \r\n')}\r\n`],
    [
      'quoted twice, in a letter',
      (note) => `Here it is:\n${note.replace(/^/gm, '> > ')}\nRegards\n> ${note}`,
    ],
    ['wrapped, with its dash changed', (note) => note.replace(/— (\S+) /, '-- $1\n')],
    ['run together', (note) => note.replaceAll('\n', '\u00a0')],
    ["with a witness's signature", (note) => note.replace('—', '— witness.example AAAA\n—')],
    ['as --json prints it', (note) => JSON.stringify({ id: 'trial', checkpoint: note }, null, 2)],
  ])('is read: %s', (_name, mail) => {
    expect(formatCheckpoint(findCheckpoint(mail(frozen)))).toBe(frozen)
  })

  test.each([
    ['lacks a line', () => ''],
    ['the root, is cut short', (note) => note.slice(0, 60)],
    ['last line', (note) => note.split('—')[0]],
    ['its signature or its size is cut short', (note) => note.slice(0, -9)],
    ['holds several', (note) => note + after],
  ])('or refused: %s', (cause, mail) => {
    expect(() => findCheckpoint(mail(frozen))).toThrow(cause)
  })
})
