import { execFileSync, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { blob, freeze, runStudy, timestamp, verify } from '../index.ts'
import { copyOf, recordAnswers, says } from '../testing/answered.ts'
import { antelog, lacking } from '../testing/command.ts'
import { rawEvents, rawLines } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'
import { studyFile } from '../testing/studies.ts'
import { openStore } from './stores/open.ts'
import { withWriter } from './writer.ts'

const reason = lacking('openssl', spawnSync('openssl', ['version']).status === 0)

const CONFIG = `
[req]
distinguished_name = name
[name]
[issuer]
basicConstraints = critical, CA:true
keyUsage = keyCertSign
[stamping]
extendedKeyUsage = critical, timeStamping
[plain]
keyUsage = digitalSignature
[tsa]
default_tsa = authority
[authority]
serial = serial
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
`

describe.skipIf(reason)(`timestamps from openssl ts${reason ? ` (${reason})` : ''}`, () => {
  const cwd = scratch({ config: CONFIG, serial: '01' })
  const openssl = (line, input?) => execFileSync('openssl', line.split(' '), { cwd, input, stdio: 'pipe' })
  const read = (name) => readFileSync(join(cwd, name))
  const EC = 'ec -pkeyopt ec_paramgen_curve:P-256'
  const certify = (name, kind, issuer, key = EC, subject = name) =>
    openssl(
      `req -x509 -config config -extensions ${kind} -newkey ${key} -nodes -keyout ${name}.key -out ${name}.pem -subj /CN=${subject} -days 2${issuer ? ` -CA ${issuer}.pem -CAkey ${issuer}.key` : ''}`,
    )
  function reply(query, signer = 'stamper', chain = 'middle') {
    writeFileSync(join(cwd, 'query'), query)
    return openssl(
      `ts -reply -config config -queryfile query -signer ${signer}.pem -inkey ${signer}.key -chain ${chain}.pem`,
    )
  }

  let answer = reply
  const server = createServer(async (request, response) => response.end(answer(await buffer(request))))
  let [url, ledger, stamped, token] = []

  beforeAll(async () => {
    certify('root', 'issuer')
    certify('middle', 'issuer', 'root')
    certify('stamper', 'stamping', 'middle', 'rsa:2048')
    certify('plain', 'plain', 'root')
    certify('twin', 'issuer', undefined, EC, 'root')
    certify('impostor', 'stamping', 'twin')
    await once(server.listen(0, '127.0.0.1'), 'listening')
    url = `http://127.0.0.1:${server.address().port}/`
    ledger = join(scratch(), '.antelog')
    const file = studyFile('')
    await freeze(file, { ledger })
    stamped = await antelog(['checkpoint', '--timestamp', url, '--ledger', ledger])
    await runStudy(file, { ledger, workers: 1 })
    const hash = [...rawEvents(ledger)].find(({ type }) => type === 'timestamp').data.token.$blob
    token = readFileSync(join(ledger, 'blobs', hash.slice(0, 2), hash.slice(2)))
  })
  afterAll(() => server.close().closeAllConnections())

  const verifyWith = (checked, name) => verify({ ledger: checked, timestampCertificates: [read(name)] })

  test('the token is recorded, and openssl accepts it for the printed checkpoint', () => {
    expect(stamped.status).toBe(0)
    writeFileSync(join(cwd, 'note'), stamped.stdout)
    writeFileSync(join(cwd, 'token'), token)
    expect(`${openssl('ts -verify -token_in -in token -data note -CAfile root.pem')}`).toContain('OK')
  })

  test("it counts only with a certificate that the reader gives: an issuer's or the signer's, in PEM or DER", async () => {
    const bare = await verify({ ledger })
    expect([bare.status, says(bare.shown, 'timestamped'), says(bare.notShown, 'timestamped').length]).toEqual(
      ['intact', [], 1],
    )
    openssl('x509 -in root.pem -outform der -out root.der')
    writeFileSync(join(cwd, 'both.pem'), `${read('twin.pem')}${read('root.pem')}`.replaceAll('\n', '\r\n'))
    for (const name of ['root.pem', 'root.der', 'both.pem', 'middle.pem', 'stamper.pem']) {
      const report = await verifyWith(ledger, name)
      expect(says(report.shown, 'timestamped')[0], name).toMatch(/existed by 2\d{3}-.*CN=stamper/)
      expect(says(report.shown, 'plan first')).toHaveLength(1)
      expect(says(report.notShown, 'anchored')[0]).toContain('may have been cut')
    }
    expect((await antelog(['audit', ledger, '--timestamp-cert', join(cwd, 'root.pem')])).stdout).toContain(
      'existed by',
    )
    expect((await verifyWith(ledger, 'twin.pem')).contradictions[0].message).toContain(
      'vouches for no timestamp',
    )
    await expect(verifyWith(ledger, 'config')).rejects.toThrow('not X.509')
  })

  test("a signer that only carries the trusted issuer's certificate is not trusted", async () => {
    const { ledger: other } = await recordAnswers()
    answer = (query) => reply(query, 'impostor', 'middle')
    await timestamp(url, { ledger: other })
    expect((await verifyWith(other, 'root.pem')).status).toBe('contradicted')
    expect((await verifyWith(other, 'twin.pem')).status).toBe('intact')
  })

  const flipped = (bytes, at) =>
    Buffer.from(bytes).fill(
      bytes.at(at) ^ 1,
      (at + bytes.length) % bytes.length,
      ((at + bytes.length) % bytes.length) + 1,
    )

  test('a recorded token that is cut, altered, of something else or by no authority fails', async () => {
    const time = token.toString('latin1').search(/\d{14}Z/)
    const info = openssl('cms -verify -noverify -inform der -binary', token)
    const resigned = openssl(
      'cms -sign -nodetach -binary -outform der -econtent_type 1.2.840.113549.1.9.16.1.4 -signer plain.pem -inkey plain.key',
      info,
    )
    const signed = (content, flags = '') =>
      openssl(
        `cms -sign -nodetach -binary -outform der${flags} -signer stamper.pem -inkey stamper.key`,
        content,
      )
    const dated = (year) =>
      signed(
        Buffer.from(info.toString('latin1').replace(/\d{4}(?=\d{10}Z)/, year), 'latin1'),
        ' -econtent_type 1.2.840.113549.1.9.16.1.4',
      )
    const later = (await antelog(['checkpoint', '--ledger', ledger])).stdout
    for (const [bytes, cause, checkpoint = stamped.stdout] of [
      [token.subarray(0, 500), 'cut short'],
      [flipped(token, -1), 'signature is wrong'],
      [flipped(token, time + 13), "digest doesn't match"],
      [token, 'of something else', later],
      [token, 'another ledger', (await recordAnswers()).checkpoint],
      [resigned, 'not one for timestamps'],
      [signed(info), 'it is not a timestamp'],
      [dated('1999'), 'not valid at that time'],
      [dated('2999'), 'not valid at that time'],
      [token, 'not a signed note', 'nonsense'],
      [Buffer.alloc(300_000), 'larger than 256 KiB'],
    ]) {
      const copy = copyOf(ledger)
      const ledgerEvents = [() => ({ type: 'timestamp', data: { checkpoint, token: blob(bytes) } })]
      await withWriter(openStore(copy), (writer) => writer.commit(() => ({ ledgerEvents })))
      expect((await verifyWith(copy, 'root.pem')).contradictions[0].message).toContain(cause)
    }
  })

  test('a bad answer is refused, and nothing is recorded', async () => {
    const lines = [...rawLines(ledger)]
    const otherQuery = (flags) =>
      openssl(`ts -query -cert ${flags}`, readFileSync(join(ledger, 'checkpoint')))
    for (const [answering, cause] of [
      [() => '<html>', 'not an RFC 3161 reply'],
      [(query) => reply(query).subarray(0, 400), 'cut short'],
      [(query) => flipped(reply(query), -1), 'signature is wrong'],
      [() => reply(otherQuery('-sha256')), 'another request'],
      [() => reply(otherQuery('-sha512')), 'it refuses'],
      [() => Buffer.alloc(2 ** 20), 'larger than 256 KiB'],
    ]) {
      answer = answering
      await expect(timestamp(url, { ledger })).rejects.toThrow(cause)
    }
    await expect(timestamp('tsa.example', { ledger })).rejects.toThrow('expected an http')
    expect([...rawLines(ledger)]).toEqual(lines)
  })
})
