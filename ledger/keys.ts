import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto'
import { readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { AntelogError, messageOf } from '../events/errors.ts'
import { Durable } from './stores/durable.ts'
import { isPresent } from './stores/file-calls.ts'
import { configFolder } from './user-folders.ts'

/** An Ed25519 key pair. Public keys and signatures are in base64. */
export interface SigningKey {
  readonly publicKey: string
  sign(text: string): string
}

export function keyFilePath(): string {
  return resolve(process.env.ANTELOG_KEY_FILE || join(configFolder(), 'key.pem'))
}

/** This user's key, if there is one. Readers never make one. */
export function findKey(path = keyFilePath()): SigningKey | undefined {
  const pem = atKeyFile('read the', path, () => isPresent(path) && readFileSync(path))
  if (!pem) return undefined
  try {
    return signingKeyOf(createPrivateKey(pem))
  } catch (error) {
    throw new AntelogError(
      'bad-input',
      `${path} cannot be read as an Ed25519 private key in PEM: ${messageOf(error)}`,
    )
  }
}

/** This user's key, made on first use. */
export function ensureKey(path = keyFilePath()): SigningKey {
  const found = findKey(path)
  if (found) return found
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' })
  atKeyFile('make a', path, () => {
    const durable = new Durable()
    durable.makeFolder(dirname(path), 0o700)
    durable.createOnce(path, pem, 0o600)
  })
  return findKey(path)!
}

/** A ledger must not outlast the key that founds it, whose maker may have died before syncing it. */
export function syncKey(path = keyFilePath()): void {
  atKeyFile('sync the', path, () => new Durable().syncPath(path))
}

function atKeyFile<Result>(deed: string, path: string, work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    const advice = 'Set ANTELOG_KEY_FILE to a place that you can write'
    throw new AntelogError(
      'store-failed',
      `cannot ${deed} signing key at ${path}: ${messageOf(error)}. ${advice}`,
    )
  }
}

function signingKeyOf(privateKey: KeyObject): SigningKey {
  if (privateKey.asymmetricKeyType !== 'ed25519')
    throw new Error(`it is of type ${privateKey.asymmetricKeyType}`)
  const { x } = createPublicKey(privateKey).export({ format: 'jwk' })
  return {
    publicKey: Buffer.from(x!, 'base64url').toString('base64'),
    sign: (text) => sign(null, Buffer.from(text), privateKey).toString('base64'),
  }
}

/** Signatures come in stretches by one key. */
let lastUsed: { publicKey: string; key: KeyObject } | undefined

export function isSignedBy(publicKey: string, text: string, signature: string): boolean {
  if (lastUsed?.publicKey !== publicKey) {
    const x = Buffer.from(publicKey, 'base64').toString('base64url')
    lastUsed = { publicKey, key: createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' }) }
  }
  return verify(null, Buffer.from(text), lastUsed.key, Buffer.from(signature, 'base64'))
}
