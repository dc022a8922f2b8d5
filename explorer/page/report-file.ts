// The answers that a report holds. A pack is unpacked when one of its answers is first asked for.
import { AntelogError } from '../../events/errors.ts'
import type { ReportFile } from '../protocol.ts'

const embedded = document.getElementById('report')?.textContent
export const report: ReportFile | undefined = embedded ? JSON.parse(embedded) : undefined

export const IS_REPORT = report !== undefined

let packOfKey: Promise<Map<string, number>> | undefined
const unpacked = new Map<number, Promise<Map<string, string>>>()

export async function lookUp({ index, packs }: ReportFile, key: string): Promise<string> {
  packOfKey ??= unpack<string[][]>(index).then(
    (all) => new Map(all.flatMap((keys, at) => keys.map((one) => [one, at]))),
  )
  const pack = (await packOfKey).get(key)
  if (pack === undefined)
    throw new AntelogError(
      'not-found',
      'this report leaves that out. "antelog ui" shows all of a ledger or a bundle',
    )
  if (!unpacked.has(pack))
    unpacked.set(
      pack,
      unpack<[string, string][]>(packs[pack]!).then((all) => new Map(all)),
    )
  return (await unpacked.get(pack)!).get(key)!
}

function unpack<Value>(base64: string): Promise<Value> {
  return new Response(
    new Blob([Uint8Array.fromBase64(base64)]).stream().pipeThrough(new DecompressionStream('gzip')),
  ).json()
}
