// What a reader trusts, as options.
import type { Command } from 'commander'
import { readCheckpointFile } from '../ledger/handed.ts'
import { formatCheckpoint } from '../ledger/note.ts'
import { parsePublicKey } from './options.ts'

export interface TrustFlags {
  readonly referee?: string
  readonly checkpoint?: readonly string[]
}

export function withTrustOptions(command: Command): Command {
  return command
    .option(
      '--checkpoint <file>',
      'a checkpoint that you kept: the ledger must extend it (repeatable)',
      append,
    )
    .option('--referee <key>', 'the public key of a referee that you trust', parsePublicKey)
}

export async function trustOf(flags: TrustFlags): Promise<{ referee?: string; checkpoints: string[] }> {
  return { referee: flags.referee, checkpoints: await Promise.all((flags.checkpoint ?? []).map(readNote)) }
}

export async function readNote(path: string): Promise<string> {
  return formatCheckpoint(await readCheckpointFile(path))
}

function append(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value]
}
