// RFC 3161 timestamps of checkpoints. The library is large, so this file is loaded only when it is needed.
import { randomBytes, X509Certificate } from 'node:crypto'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { Integer, OctetString } from 'asn1js'
import * as pki from 'pkijs'
import { AntelogError, messageOf } from '../events/errors.ts'
import { sha256 } from '../events/hash.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { parseHttpUrl, post } from './post.ts'

/** That a checkpoint existed by `time`, on the word of `authority`. */
export interface Timestamp {
  readonly authority: string
  readonly time: string
}

export type Certificate = pki.Certificate

const PARTY = 'the timestamp authority'
const TIMEOUT_MS = 30_000
const TIME_STAMPING = '1.3.6.1.5.5.7.3.8'
const PEM = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g

/** Asks for a token over the note. The authority is sent only the note's hash. */
export async function requestTimestamp(
  url: string | URL,
  note: string,
): Promise<Timestamp & { token: Uint8Array }> {
  const nonce = Integer.fromBigInt(randomBytes(8).readBigUInt64BE())
  const messageImprint = new pki.MessageImprint({
    hashAlgorithm: new pki.AlgorithmIdentifier({ algorithmId: pki.id_sha256 }),
    hashedMessage: new OctetString({ valueHex: Buffer.from(sha256(note), 'hex') }),
  })
  const query = new pki.TimeStampReq({ version: 1, messageImprint, nonce, certReq: true })
  const { status, bytes } = await post(parseHttpUrl(url, PARTY), {
    party: PARTY,
    type: 'application/timestamp-query',
    body: new Uint8Array(query.toSchema().toBER()),
    mostBytes: LIMITS.tokenBytes,
    timeoutMs: TIMEOUT_MS,
    advice: 'Nothing was recorded',
  })
  try {
    if (status !== 200) throw new Error(`its HTTP status is ${status}`)
    const reply = parse('an RFC 3161 reply', () => pki.TimeStampResp.fromBER(Uint8Array.from(bytes)))
    if (!reply.timeStampToken || reply.status.status > pki.PKIStatus.grantedWithMods)
      throw new Error(`it refuses, with the status ${reply.status.status}`)
    const token = new Uint8Array(reply.timeStampToken.toSchema().toBER())
    const { info, timestamp } = await openToken(token, note)
    if (info.nonce?.toBigInt() !== nonce.toBigInt()) throw new Error('it answers another request')
    return { ...timestamp, token }
  } catch (error) {
    throw new AntelogError(
      'refused',
      `the answer of ${PARTY} is not accepted: ${messageOf(error)}. Nothing was recorded`,
    )
  }
}

/**
 * What a token says of the note, or nothing where no `trusted` certificate vouches for its signer as of the
 * token's own time. Throws with the cause where it is no signed timestamp of the note. It uses no network.
 */
export async function checkTimestamp(
  token: Uint8Array,
  note: string,
  trusted: Certificate[],
): Promise<Timestamp | undefined> {
  const { signed, signer, timestamp } = await openToken(token, note)
  const isSigner = (certificate?: Certificate): boolean =>
    certificate !== undefined && Buffer.from(certificate.tbsView).equals(signer.tbsView)
  if (trusted.some(isSigner)) return timestamp
  const chained = await signed
    .verify({ signer: 0, data: bytesOf(note), checkChain: true, trustedCerts: trusted, extendedMode: true })
    .catch(() => undefined)
  return isSigner(chained?.certificatePath[0]) ? timestamp : undefined
}

/** One in DER, or any number in PEM. */
export function parseCertificates(given: string | Uint8Array): Certificate[] {
  const text = typeof given === 'string' ? given : legacyHookDecode(given, 'utf-8')
  const blocks = text.match(PEM)?.map((block) => block.replace(/\s*\n\s*/g, '\n')) ?? [given]
  try {
    return blocks.map((block) => pki.Certificate.fromBER(Uint8Array.from(new X509Certificate(block).raw)))
  } catch {
    throw new AntelogError(
      'bad-input',
      "the timestamp authority's certificate is cut short, or is not X.509 in PEM or DER",
    )
  }
}

async function openToken(
  token: Uint8Array,
  note: string,
): Promise<{ signed: pki.SignedData; signer: Certificate; info: pki.TSTInfo; timestamp: Timestamp }> {
  if (token.length > LIMITS.tokenBytes) throw new Error(`it is larger than ${formatBytes(LIMITS.tokenBytes)}`)
  const [signed, info] = parse('an RFC 3161 token', () => {
    const data = new pki.SignedData({ schema: pki.ContentInfo.fromBER(Uint8Array.from(token)).content })
    return [data, pki.TSTInfo.fromBER(data.encapContentInfo.eContent!.getValue())] as const
  })
  // The library compares the hashes only where the content has this type.
  if (signed.encapContentInfo.eContentType !== pki.id_eContentType_TSTInfo)
    throw new Error('it is not a timestamp')
  if (Buffer.from(info.messageImprint.hashedMessage.getValue()).toString('hex') !== sha256(note))
    throw new Error('it is the timestamp of something else')
  const checked = await signed.verify({ signer: 0, data: bytesOf(note), extendedMode: true })
  if (!checked.signatureVerified) throw new Error('its signature is wrong')
  const signer = checked.signerCertificate!
  const { keyUsage, subject = '' } = new X509Certificate(Buffer.from(signer.toSchema().toBER()))
  if (!keyUsage?.includes(TIME_STAMPING))
    throw new Error("its signer's certificate is not one for timestamps")
  if (info.genTime < signer.notBefore.value || info.genTime > signer.notAfter.value)
    throw new Error("its signer's certificate was not valid at that time")
  return {
    signed,
    signer,
    info,
    timestamp: { authority: subject.replaceAll('\n', ', '), time: info.genTime.toISOString() },
  }
}

function parse<Parsed>(what: string, read: () => Parsed): Parsed {
  try {
    return read()
  } catch {
    throw new Error(`it is cut short, or is not ${what}`)
  }
}

function bytesOf(note: string): ArrayBuffer {
  return new TextEncoder().encode(note).buffer as ArrayBuffer
}
