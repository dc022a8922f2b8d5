import { once } from 'node:events'
import { readFileSync, statSync } from 'node:fs'
import { connect } from 'node:net'
import { dirname } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { COMMAND, start } from '../../testing/command.ts'
import { project } from '../../testing/project.ts'

const lab = project()
let recorder
let pipe

beforeAll(async () => {
  recorder = start(process.execPath, [COMMAND, 'pipe'], lab)
  pipe = JSON.parse((await once(recorder.child.stdout, 'data'))[0]).pipe
})

afterAll(async () => {
  recorder.child.stdin.end()
  // A line that nobody waited for was refused below, and the recorder's own status says so.
  expect((await recorder.exit).status).toBe(2)
  expect((await lab.call(['verify'])).status).toBe(0)
})

/** Sends the text on a connection of its own, and returns every reply. */
async function send(text: string) {
  const replies = await connect(pipe).setEncoding('utf8').end(text).toArray()
  return replies
    .join('')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))
}

async function begin(name: string) {
  const [{ result }] = await send(`{"call":"start","id":1,"name":"${name}"}\n`)
  return (...lines: string[]) => send(lines.map((line) => `{"run":"${result.run}",${line}}\r\n`).join(''))
}

test('the pipe lies in a folder that only its user can enter', () => {
  expect(statSync(dirname(pipe)).mode & 0o777).toBe(0o700)
})

test('any spelling of JSON gives the canonical line, and case 2: a long integer keeps its digits', async () => {
  const call = await begin('spelling')
  const replies = await call(
    '"call":"metric","values":{"b": 1.0, "a": 1E-07, "n": 9007199254740993, "t": ":9007199254740993"}',
    '"call":"name","id":"x","line":1',
    '"call":"output","id":2,"name":"o","value":[{"$bytes":"YWJj"},{"$digestOf":{"b":1,"a":2}}]',
    '"call":"finish","id":3',
  )
  expect(replies.map(({ result }) => result)).toEqual(['run/spelling@1', 'run/spelling@2', null])
  const [, metric, output] = lab.events('run/spelling')
  expect(JSON.stringify(metric!.data.values)).toBe(
    '{"a":1e-7,"b":1,"n":{"$int":"9007199254740993"},"t":":9007199254740993"}',
  )
  expect(output!.data.value).toEqual([
    { $blob: 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad' },
    { $digest: 'd3626ac30a87e6f7a6428233b3c68299976865fa5508e4267c5415c76af7a772' },
  ])
})

test('the exchange in the docs is what happens', async () => {
  const docs = readFileSync(new URL('../../docs/protocol.md', import.meta.url), 'utf8')
  const exchanges = [...docs.matchAll(/((?:^> .*\n)+)< (.*)/gm)]
  expect(exchanges).toHaveLength(4)
  for (const [, sent, reply] of exchanges)
    expect(await send(sent!.replace(/^> /gm, ''))).toEqual([JSON.parse(reply!.replace('…', lab.ledger))])
})

test('an act is answered by a receipt, from any connection', async () => {
  const call = await begin('acting')
  expect(await call('"call":"act","id":1,"action":"go"')).toEqual([{ id: 1, result: { of: 1 } }])
  expect(await call('"call":"receipt","id":1,"of":1,"consequence":{"$bytes":"YWJj"}')).toMatchObject([
    {
      result: { consequence: { $blob: expect.any(String) } },
      blobs: { ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad: 'YWJj' },
    },
  ])
})

test.each([
  ['"call":"metrc"', 'Did you mean "metric"'],
  ['"call":"metric","values":3', 'values: expected an object'],
  ['"call":"metric","values":{"a":{"$nope":1}}', 'the tag "$nope" is malformed'],
  ['"call":"metric","values":{"a":"\\ud800"}', 'values.a holds a lone surrogate'],
  [`"call":"metric","values":{"$$a":${'['.repeat(3000)}${']'.repeat(3000)}}`, 'nested more than 64'],
  ['"call":"output","name":"o","value":{"$blob":"ab"}', '$bytes'],
  ['"call":"output","name":"o","value":{"$bytes":"weights.bin"}', 'expected base64'],
  ['"call":"remaining","unit":{"toString":1}', 'unit: expected text or a number'],
  ['"call":"receipt","of":7', 'not an open act or probe'],
  ['"call":"step","world":7', 'no world was opened'],
  ['"call":"return","total":"3","length":1', 'total: expected a number'],
  ['"call":"episode.finish"', 'no episode is open'],
  ['"call":"episode.start","labels":3', 'labels: expected an object'],
  ['"call":"describe","files":[3]', 'files[0]: expected text'],
  ['"call":"describe","versions":"3"', 'versions: expected'],
  ['"call":"judge"', 'needs a frozen plan'],
  ['"call":"name","line":1', 'not a metric'],
  ['"call":"start","name":"a","protocol":2', 'speaks protocol 2'],
])('a refusal of %.40s is its reply, and records nothing', async (line, message) => {
  const call = await begin('refused')
  const replies = await call(`"id":1,${line}`, '"call":"flush","id":2')
  expect(replies).toEqual([
    { id: 1, error: expect.objectContaining({ message: expect.stringContaining(message) }) },
    { id: 2, result: 1 },
  ])
})

test('a refused line with no id closes its connection, and says why', async () => {
  const call = await begin('cut')
  const replies = await call(
    '"call":"metric","values":3',
    '"call":"metric","values":{}',
    '"call":"flush","id":1',
  )
  expect(replies).toEqual([{ error: expect.objectContaining({ code: 'bad-value', field: 'values' }) }])
  expect(await call('"call":"flush","id":1')).toEqual([{ id: 1, result: 1 }])
  expect(await send('not json\n')).toMatchObject([{ error: { code: 'bad-input' } }])
  expect(await send('{"call":"flush","id":1')).toMatchObject([
    { error: { message: expect.stringContaining('newline') } },
  ])
})
