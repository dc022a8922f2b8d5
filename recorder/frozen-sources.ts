// A study's source files, read back from its code blob without running it.
import type { SourceMapPayload } from 'node:module'
import { textOf } from '../events/bytes.ts'
import { sha256 } from '../events/hash.ts'
import type { DataOf } from '../events/types.ts'

/** The code blob of a plan with a `command`: by path, a text file's lines, or another file's base64. Part of format 1. */
export type SourceFiles = Readonly<Record<string, readonly string[] | string>>

const INLINE_MAP = '//# sourceMappingURL=data:application/json;base64,'

export function sourceMapOf(code: string): SourceMapPayload | undefined {
  const start = code.lastIndexOf(INLINE_MAP)
  if (start < 0) return undefined
  return JSON.parse(Buffer.from(code.slice(start + INLINE_MAP.length), 'base64').toString())
}

/** By path, each source's text. It is null where the blob holds no text with the frozen hash. */
export function readSourceTexts({
  plan,
  code,
  sources,
}: DataOf<'study.frozen'>): Record<string, string | null> {
  const texts = plan.command
    ? textsOfCommand(textOf(code.bytes()))
    : sourceMapOf(textOf(code.bytes()))?.sourcesContent
  const byHash = new Map(
    texts?.filter((text) => typeof text === 'string').map((text) => [sha256(text), text]),
  )
  return Object.fromEntries(Object.entries(sources).map(([path, hash]) => [path, byHash.get(hash) ?? null]))
}

function textsOfCommand(code: string): string[] {
  const files: SourceFiles = JSON.parse(code)
  return Object.values(files).flatMap((content) => (typeof content === 'string' ? [] : content.join('\n')))
}
