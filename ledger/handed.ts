// Files that a reader was handed: receipt files, checkpoints and certificates.

import { createReadStream, statSync } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { isBase64 } from '../events/base64.ts'
import { AntelogError, pathFaultOf } from '../events/errors.ts'
import { formatBytes } from '../events/limits.ts'
import { type Checkpoint, parseCheckpoint } from './note.ts'

const CHECKPOINT_BYTES = 1024 * 1024

/** A file's bytes. One past `mostBytes` is refused, and so is a pipe that goes on past it. */
export async function readHanded(path: string, what: string, mostBytes: number): Promise<Buffer> {
  try {
    const bytes =
      statSync(path).size <= mostBytes && (await buffer(createReadStream(path, { end: mostBytes })))
    if (bytes && bytes.length <= mostBytes) return bytes
  } catch (error) {
    throw new AntelogError('bad-input', `cannot read the ${what} ${path}: ${pathFaultOf(error)}`)
  }
  throw new AntelogError(
    'over-limit',
    `${path} is larger than ${formatBytes(mostBytes)}, so it is not a ${what}`,
  )
}

/** The same as text: UTF-8, or what a byte-order mark says, as after PowerShell's `>`. */
export async function readHandedText(path: string, what: string, mostBytes: number): Promise<string> {
  return legacyHookDecode(await readHanded(path, what, mostBytes), 'utf-8')
}

export async function readCheckpointFile(path: string): Promise<Checkpoint> {
  return findCheckpoint(await readHandedText(path, 'checkpoint', CHECKPOINT_BYTES), path)
}

/**
 * The checkpoint in a text that may have gone through mail: quoted, indented, wrapped, or among other lines.
 * Its words are put back in their one layout, and its signature, which the caller checks, vouches for that.
 */
export function findCheckpoint(text: string, source = 'the checkpoint'): Checkpoint {
  const refuse = (cause: string): never => {
    throw new AntelogError('bad-input', `${source} is not a whole checkpoint: ${cause}`)
  }
  // What --json prints, and a receipt file, hold the note as a string.
  const note = /"checkpoint":\s*"([^"]*)"/.exec(text)?.[1]?.replaceAll('\\n', '\n') ?? text
  const words = note.split(/[\s>]+/)
  const starts = words.flatMap((word, at) =>
    word.startsWith('antelog/') && /^\d+$/.test(words[at + 1] ?? '') ? [at] : [],
  )
  const [start] = starts
  if (start === undefined)
    return refuse('it lacks a line "antelog/…" with a size below it. Give what "antelog checkpoint" printed')
  const [origin, size, root, ...rest] = words.slice(start)
  if (starts.some((at) => words[at] !== origin || words[at + 1] !== size || words[at + 2] !== root))
    return refuse('it holds several. Put each in a file of its own')
  if (!isBase64(root, 32))
    return refuse('its third line, the root, is cut short or was changed. Ask for it as an attachment')
  // A witness may have added a signature under its own name.
  const signature = rest.includes(origin!) && rest[rest.indexOf(origin!) + 1]
  if (!signature) return refuse(`its last line, "— ${origin} <signature>", is missing or cut short`)
  return (
    parseCheckpoint(`${origin}\n${size}\n${root}\n\n— ${origin} ${signature}\n`) ??
    refuse('its signature or its size is cut short or was changed. Ask for it as an attachment')
  )
}
