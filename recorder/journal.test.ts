import { expect, test } from 'vitest'
import { Journal } from './journal.ts'

const DATA = '{"action":1}'
const encoded = { bytes: Buffer.from(DATA), text: DATA, attachments: new Map() }

/** The whole record of a run that made one commit, and was never finished. */
function replaying(): Journal {
  const line = `{"data":${DATA},"prev":"${'0'.repeat(64)}","rev":0,"stream":"run/x","type":"commit"}`
  return new Journal({ stream: 'run/x', recorded: [{ line }], isWhole: true })
}

test('case 13: an event past the end of a whole record diverges', () => {
  const journal = replaying()
  journal.append('commit', encoded)
  expect(() => journal.append('commit', encoded)).toThrow('diverged at run/x@1')
  expect(journal.divergence).toMatchObject({ field: 'type', recorded: undefined, replayed: '"commit"' })
})

test('case 13: a recorded event that never comes diverges', () => {
  const journal = replaying()
  journal.end()
  expect(journal.divergence).toMatchObject({ field: 'type', recorded: '"commit"', replayed: undefined })
})

test('the same data under another type diverges', () => {
  expect(() => replaying().append('probe', encoded)).toThrow('replayed  "probe"')
})
