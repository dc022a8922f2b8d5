// A second writer of format 1 that shares no code with the product. It signs whatever it is given,
// as a dishonest holder of the key would.
import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign } from 'node:crypto'
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import canonicalize from 'canonicalize'
import { FIRST_SEGMENT, type RawEvent, rawEvents } from './events.ts'
import { scratch } from './scratch.ts'

/** `prev` and `rev` are filled in unless given. A `seal` needs no data, and may name the `signer`. */
export interface Forged {
  stream: string
  type: string
  data?: any
  prev?: string
  rev?: number
  /** The stream of the study whose freeze a run follows from. */
  study?: string
  signer?: KeyObject
  /** Changes the line before it is hashed. */
  spell?: (line: string) => string
}

export const SEAL: Forged = { stream: 'ledger', type: 'seal' }

const sha = (...parts: (string | Buffer)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest()

export function treeRoot(leaves: Buffer[]): Buffer {
  if (leaves.length === 1) return leaves[0]
  const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1)
  return sha(Buffer.of(1), treeRoot(leaves.slice(0, split)), treeRoot(leaves.slice(split)))
}

export function rawPublicKey(key: KeyObject): Buffer {
  return createPublicKey(key).export({ type: 'spki', format: 'der' }).subarray(-32)
}

/** A ledger's events without its seals and clocks, ready to be changed and forged again. */
export function unsealed(ledger: string): Forged[] {
  const studies = new Map<string, string>()
  const events: RawEvent[] = [...rawEvents(ledger)].filter(
    ({ stream }) => stream !== 'ledger' && !stream.startsWith('host/'),
  )
  for (const { type, stream } of events)
    if (type === 'study.frozen') studies.set(`run/${stream.slice('study/'.length)}/`, stream)
  return events.map(({ stream, type, data }) => ({
    stream,
    type,
    data,
    study: [...studies].find(([prefix]) => stream.startsWith(prefix))?.[1],
  }))
}

/**
 * Writes a new ledger with valid hashes and signatures. `data` may be a function of the hashes so far, by stream.
 * With `mend`, the hashes that inputs and conclusions cite are brought up to date. `founding` replaces fields of
 * `ledger.created`, and `opening` follows that.
 */
export function forge(
  events: Forged[],
  { blobsFrom = '', mend = true, format = 1, opening = [SEAL], founding = {} } = {},
): string {
  const key = createPrivateKey(readFileSync(process.env.ANTELOG_KEY_FILE!))
  const nonce = Buffer.alloc(16, 7)
  const origin = `antelog/${sha(rawPublicKey(key), nonce).toString('hex').slice(0, 32)}`
  const created = {
    format,
    key: rawPublicKey(key).toString('base64'),
    nonce: nonce.toString('base64'),
    origin,
  }
  const last = new Map<string, string>()
  const revs = new Map<string, number>()
  const leaves: Buffer[] = []
  const lines: string[] = []
  const freezes = new Map<string, string>()
  let note = ''
  for (const event of [
    { stream: 'ledger', type: 'ledger.created', data: { ...created, ...founding } },
    ...opening,
    ...events,
    SEAL,
  ] as Forged[]) {
    const { stream, type, signer = key } = event
    let data = typeof event.data === 'function' ? event.data({ last, origin }) : structuredClone(event.data)
    if (type === 'seal') {
      const [size, root] = [leaves.length, treeRoot(leaves).toString('base64')]
      const text = `${origin}\n${size}\n${root}\n`
      const [id, sig] = [
        sha(`${origin}\n`, Buffer.of(1), rawPublicKey(signer)).subarray(0, 4),
        sign(null, Buffer.from(text), signer),
      ]
      data = { key: id.toString('hex'), root, sig: sig.toString('base64'), size, ...data }
      note = `${text}\n— ${origin} ${Buffer.concat([id, sig]).toString('base64')}\n`
    }
    if (mend) mendCitations(type, data, last)
    const rev = event.rev ?? revs.get(stream) ?? 0
    const prev = event.prev ?? last.get(stream) ?? freezes.get(event.study ?? '') ?? '0'.repeat(64)
    const canonical = canonicalize({ data, prev, rev, stream, type })!
    lines.push(event.spell?.(canonical) ?? canonical)
    leaves.push(sha(Buffer.of(0), lines.at(-1)!))
    last.set(stream, leaves.at(-1)!.toString('hex'))
    revs.set(stream, rev + 1)
    if (type === 'study.frozen') freezes.set(stream, last.get(stream)!)
  }
  const ledger = scratch({ [FIRST_SEGMENT]: `${lines.join('\n')}\n` })
  mkdirSync(join(ledger, 'blobs'))
  if (blobsFrom) cpSync(join(blobsFrom, 'blobs'), join(ledger, 'blobs'), { recursive: true })
  writeFileSync(join(ledger, 'checkpoint'), note)
  return ledger
}

/** The order of the first events of a study's runs is its plan order, where one worker recorded it. */
function mendCitations(type: string, data: any, last: Map<string, string>): void {
  if (type === 'run.started')
    for (const input of data.inputs ?? []) input.hash = last.get(input.stream) ?? input.hash
  if (type !== 'study.concluded') return
  const streams = [...last.keys()].filter((stream) => stream in data.runs)
  for (const stream of streams) data.runs[stream] = last.get(stream)
  data.outcome = sha(Buffer.from(streams.map((stream) => last.get(stream)).join(''), 'hex')).toString('hex')
}
