// What a reader trusts, as options.

import type { Command } from 'commander'
import { readCheckpointFile, readHanded } from '../ledger/handed.ts'
import { formatCheckpoint } from '../ledger/note.ts'
import type { TrustOptions } from '../replayer/anchors.ts'
import { parsePublicKey, repeatable } from './options.ts'

export interface TrustFlags {
  readonly referee?: string
  readonly checkpoint?: readonly string[]
  readonly timestampCert?: readonly string[]
}

const CERTIFICATE_BYTES = 4 * 1024 * 1024

export function withTrustOptions(command: Command): Command {
  return command
    .option(
      '--checkpoint <file>',
      'a checkpoint that you kept: the ledger must extend it (repeatable)',
      repeatable,
    )
    .option('--referee <key>', 'the public key of a referee that you trust', parsePublicKey)
    .option(
      '--timestamp-cert <file>',
      'the certificate of a timestamp authority that you trust, or of its issuer (repeatable)',
      repeatable,
    )
}

export async function trustOf({
  referee,
  checkpoint = [],
  timestampCert = [],
}: TrustFlags): Promise<TrustOptions> {
  const readCertificate = (path: string): Promise<Buffer> =>
    readHanded(path, 'certificate', CERTIFICATE_BYTES)
  return {
    referee,
    checkpoints: await Promise.all(checkpoint.map(readNote)),
    timestampCertificates: await Promise.all(timestampCert.map(readCertificate)),
  }
}

export async function readNote(path: string): Promise<string> {
  return formatCheckpoint(await readCheckpointFile(path))
}
