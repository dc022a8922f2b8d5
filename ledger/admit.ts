import { isBase64 } from '../events/base64.ts'
import { AntelogError } from '../events/errors.ts'
import { admissionText, keyIdOf } from './note.ts'
import type { LedgerWriter } from './writer.ts'

/** Lets another key write to the ledger, for good. False where it could already. */
export function recordAdmission(writer: LedgerWriter, key: string): boolean {
  if (!isBase64(key, 32))
    throw new AntelogError('bad-input', 'expected a public key: the 44 characters that "antelog key" prints')
  let isNew = false
  writer.commit(({ origin, keys }) => {
    const holder = keys.get(keyIdOf(origin, key))
    if (holder !== undefined && holder !== key)
      throw new AntelogError('conflict', "another key of this ledger has that key's id. Ask for a new key")
    isNew = holder === undefined
    if (!isNew) return {}
    const by = keyIdOf(origin, writer.key.publicKey)
    const sign = (prev: string): string => writer.key.sign(admissionText(origin, prev, key))
    return { ledgerEvents: [(prev) => ({ type: 'key.added', data: { key, by, sig: sign(prev) } })] }
  })
  return isNew
}
