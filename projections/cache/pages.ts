import { AntelogError } from '../../events/errors.ts'
import type { Page } from './cache.ts'
import { project, type StreamProjection } from './fold.ts'
import type { CachedReader } from './reader.ts'

/** A state that grows with its stream, and so is kept in pages. Only the last page ever changes. */
export interface Paged {
  readonly pages: readonly { readonly page: Page }[]
}

/** Reads the pages of a stream's state by number. Where one is lost, the stream is folded again. */
export function pagesOf<State extends Paged>(
  reader: CachedReader,
  projection: StreamProjection<State>,
  stream: string,
  state: State,
): (index: number) => Uint8Array {
  let { pages } = state
  return (index) => {
    const bytes = reader.cache.getPage(pages[index]!.page)
    if (bytes) return bytes
    pages = project(reader, projection, [stream], true)[0]!.pages
    const rebuilt = reader.cache.getPage(pages[index]!.page)
    if (rebuilt) return rebuilt
    throw new AntelogError('busy', `another process is rewriting the cache of ${stream}. Try again`)
  }
}
