import { AntelogError } from '../events/errors.ts'
import { typeOfLine } from '../events/line.ts'
import { studyStream } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import { findKey, isSignedBy } from '../ledger/keys.ts'
import { checkpointText } from '../ledger/note.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import type { Study } from '../projections/study.ts'
import { isBuiltIn } from '../recorder/built-ins.ts'

/** Throws unless the study's code may run. `reader` must have checked the log itself, with no cache. */
export function checkTrusted(reader: LedgerReader, study: Study, allowCode = false): void {
  if (
    allowCode ||
    isSealedByThisUser(reader, studyStream(study.id)) ||
    isBuiltIn(study.plan, study.code.hash)
  )
    return
  const message = [
    `${study.id} was frozen under another's key, and its code would run with all your rights.`,
    `Read it first ("antelog show ${study.id} --code"). Then pass --allow-code, best in a container.`,
  ]
  throw new AntelogError('refused', message.join(' '))
}

/** Whether the first seal after a stream's first event bears this user's signature. */
export function isSealedByThisUser(reader: LedgerReader, stream: string): boolean {
  const key = findKey()
  if (!key) return false
  const [, position, offset] = reader.head(stream).spans[0]!
  for (const stored of reader.log({ position, offset })) {
    if (typeOfLine(stored.line) !== 'seal') continue
    const { size, root, sig } = reader.parse(stored).data as DataOf<'seal'>
    return isSignedBy(key.publicKey, checkpointText(reader.chain.origin, size, root), sig)
  }
  return false
}
