// The library's functions on whole ledgers, each behind a check of its arguments.
// A mistyped `ledger` or `checkpoints` would otherwise pass a check that was never made.
import {
  type Check,
  checkArguments,
  expecting,
  maybeNumber,
  maybeSignal,
  maybeText,
  maybeTexts,
  optional,
  options,
  query,
  type Signature,
  text,
} from '../events/arguments.ts'
import { Values } from '../events/fields.ts'
import * as custody from '../recorder/custody.ts'
import * as studies from '../recorder/studies.ts'
import * as checks from './checks.ts'
import * as copying from './copy.ts'
import * as receipts from './receipts.ts'
import * as serving from './serve-referee.ts'

const place = expecting('a path or a URL', (value) => typeof value === 'string' || value instanceof URL)
const maybe = (wanted: string, fits: (value: unknown) => boolean): Check => optional(expecting(wanted, fits))
const flag = maybe('true or false', (value) => typeof value === 'boolean')
const callback = maybe('a function', (value) => typeof value === 'function')
const byName = maybe('an object', Values.is)

const ledger = optional(place)
const work = {
  ledger,
  workers: maybeNumber,
  onProgress: callback,
}
const trust = { checkpoints: maybeTexts, referee: maybeText }
const checking = { ...work, ...trust, timestampCertificates: maybe('a list', Array.isArray) }
const planning = { ledger, quick: flag, params: byName, files: byName, from: maybeText, referee: maybeText }

function guarded<Call extends (...given: never[]) => Promise<unknown>>(
  name: string,
  call: Call,
  signature: Signature,
): Call {
  return (async (...given: never[]) => {
    checkArguments(name, signature, given)
    return call(...given)
  }) as Call
}

export const freeze = guarded('freeze', studies.freeze, { nameOrFile: text, options: query(planning) })
export const runStudy = guarded('runStudy', studies.runStudy, {
  nameOrFile: text,
  options: query({ ...planning, ...work, shard: byName, refereeUrl: optional(place), signal: maybeSignal }),
})
export const verify = guarded('verify', checks.verify, { options: query(checking) })
export const audit = guarded('audit', checks.audit, {
  options: query({ ...checking, allowCode: flag, studies: maybeTexts }),
})
export const replay = guarded('replay', checks.replay, {
  target: maybeText,
  options: query({ ...work, blind: flag, exact: flag, allowCode: flag, command: maybeTexts, inPlace: flag }),
})
export const copy = guarded('copy', copying.copy, {
  destination: place,
  options: query({ ...work, salvage: flag }),
})
export const bundle = guarded('bundle', custody.bundle, { output: text, options: query({ ledger }) })
export const timestamp = guarded('timestamp', custody.timestamp, { url: place, options: query({ ledger }) })
export const admitKey = guarded('admitKey', custody.admitKey, { key: text, options: query({ ledger }) })
export const withdrawBlob = guarded('withdrawBlob', custody.withdrawBlob, {
  hash: text,
  options: options({ ledger, reason: maybeText }),
})
export const serveReferee = guarded('serveReferee', serving.serveReferee, {
  id: text,
  options: query({
    ledger,
    host: maybeText,
    port: maybeNumber,
    keyFile: maybeText,
    onRefusal: callback,
    onRevealed: callback,
    allowCode: flag,
  }),
})

export const verifyReceipt: typeof receipts.verifyReceipt = (receipt, trusted) => {
  query(trust)(trusted, 'verifyReceipt(receipt, options): options')
  return receipts.verifyReceipt(receipt, trusted)
}
