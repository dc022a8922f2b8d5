import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { post } from './post.ts'

const asked = []
const server = createServer((request, response) => {
  asked.push(request.url)
  if (request.url === '/moved') response.writeHead(307, { location: '/elsewhere' }).end()
  if (request.url === '/slow') response.write('x')
})
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'))
afterAll(() => server.close().closeAllConnections())

function send(path, timeoutMs) {
  const url = new URL(`http://user:hunter2@127.0.0.1:${server.address().port}${path}`)
  return post(url, {
    party: 'the party',
    type: 'text/plain',
    body: '',
    mostBytes: 9,
    timeoutMs,
    advice: 'Wait',
  })
}

test('a redirect is not followed', async () => {
  expect((await send('/moved', 60_000)).status).toBe(307)
  expect(asked).toEqual(['/moved'])
})

test.each(['/silent', '/slow'])(
  'an answer that is %s is given up on, and no login is shown',
  async (path) => {
    await expect(send(path, 200)).rejects.toThrow(
      /^the party at http:\/\/127\.0\.0\.1:\d+ gave no answer: .*Wait$/,
    )
  },
)
