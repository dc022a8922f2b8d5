import { isSignedBy } from '#primitives'
import type { Event } from '../events/line.ts'
import { admissionText, keyIdOf, originOf } from './note.ts'

/** A ledger's name, and the public keys that may seal it, by id. */
export interface Keyring {
  origin: string
  readonly keys: Map<string, string>
}

/** Takes in the key that an event brings, or gives the cause why it may not. */
export function takeInKey(
  keyring: Keyring,
  { type, data, prev }: Event<'ledger.created' | 'key.added'>,
): string | undefined {
  if (type === 'ledger.created') {
    if (data.origin !== originOf(data.key, data.nonce))
      return 'the origin does not follow from the key and the nonce'
    keyring.origin = data.origin
  } else {
    const sponsor = keyring.keys.get(data.by)
    if (!sponsor || !isSignedBy(sponsor, admissionText(keyring.origin, prev, data.key), data.sig))
      return 'this key.added is not signed by an admitted key'
  }
  const id = keyIdOf(keyring.origin, data.key)
  if ((keyring.keys.get(id) ?? data.key) !== data.key) return `another key already has the id ${id}`
  keyring.keys.set(id, data.key)
  return undefined
}
