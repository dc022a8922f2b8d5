import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openReceipts } from '../../index.ts'
import { recordAnswers } from '../../testing/answered.ts'
import { antelog, lacking } from '../../testing/command.ts'
import { rawEvents } from '../../testing/events.ts'
import { scratch } from '../../testing/scratch.ts'

const GOPATH = '/usr/share/gocode'
const reason = lacking(
  "Debian's golang-go and golang-golang-x-mod-dev",
  existsSync(join(GOPATH, 'src/golang.org/x/mod/sumdb')) && spawnSync('go', ['version']).status === 0,
)

test("Go's sumdb accepts our checkpoints and proofs, and refuses changed ones", async ({ skip }) => {
  skip(reason !== undefined, reason)
  const { ledger, checkpoint: earlier } = await recordAnswers()
  await recordAnswers(ledger, '实验', 30)
  const receipts = await openReceipts(ledger)
  const files = [...rawEvents(ledger)].map(({ stream, rev }) => receipts.make(`${stream}@${rev}`))
  receipts.close()
  const since = await antelog([
    'checkpoint',
    '--ledger',
    ledger,
    '--since',
    join(scratch({ earlier }), 'earlier'),
  ])
  const [head, ...note] = since.stdout.split('\n\n')
  const [old, ...proof] = head.split('\n')
  expect(old).toBe(`old ${earlier.split('\n')[1]}`)

  const [file] = files
  const right = [...files, { key: file.key, checkpoint: note.join('\n\n'), earlier, proof }]
  const wrong = [
    { ...file, checkpoint: file.checkpoint.replace(/\n\d+\n/, '\n7\n') },
    { ...file, events: [{ ...file.events[0], index: 1 }] },
    { ...right.at(-1), proof: proof.toReversed() },
  ]
  const verdicts = execFileSync('go', ['run', join(import.meta.dirname, '../../testing/go/check.go')], {
    input: [...right, ...wrong].map((one) => JSON.stringify(one)).join('\n'),
    // With no module to resolve, Go reads Debian's copy and fetches nothing.
    env: { ...process.env, GOPATH, GO111MODULE: 'off', GOFLAGS: '', GOCACHE: scratch(), CGO_ENABLED: '0' },
    encoding: 'utf8',
  })
  expect(
    verdicts
      .trim()
      .split('\n')
      .map((verdict) => verdict === 'ok'),
  ).toEqual([...right.map(() => true), false, false, false])
})
