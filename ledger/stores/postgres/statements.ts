// In each statement, $1 is the ledger's name.

/** An advisory lock that is this ledger's alone: its turn, or with a stream's name, the claim of that run. */
const lockOf = (name: string): string => `hashtextextended('antelog ' || $1 || ' ' || ${name}, 0)`
const TURN = lockOf("''")

export const CHANNEL = 'antelog'

export const STATEMENTS = {
  exists: `
    SELECT FROM antelog.batches WHERE ledger = $1
    UNION ALL SELECT FROM antelog.checkpoints WHERE ledger = $1 LIMIT 1`,
  end: `SELECT end_position, end_byte FROM antelog.batches WHERE ledger = $1 ORDER BY first_byte DESC LIMIT 1`,
  // It inserts only where a batch ends at the byte $2, none starts there, and no other writer has or awaits the turn.
  append: `
    WITH appended AS (
      INSERT INTO antelog.batches
      SELECT $1::text, $2::bigint, $2 + length($6::bytea), $3, $4, $5, $6
      WHERE $2 = coalesce((SELECT end_byte FROM antelog.batches WHERE ledger = $1 AND first_byte < $2 ORDER BY first_byte DESC LIMIT 1), 0)
        AND pg_try_advisory_xact_lock(${TURN})
      ON CONFLICT DO NOTHING RETURNING ledger)
    SELECT pg_notify('${CHANNEL}', ledger) FROM appended`,
  tokenAt: 'SELECT token FROM antelog.batches WHERE ledger = $1 AND first_byte = $2',

  readCheckpoint: 'SELECT note FROM antelog.checkpoints WHERE ledger = $1 ORDER BY size DESC LIMIT 1',
  writeCheckpoint: 'INSERT INTO antelog.checkpoints VALUES ($1, $2, $3) ON CONFLICT DO NOTHING',

  listPieces: 'SELECT piece FROM antelog.blob_pieces WHERE ledger = $1 AND hash = $2',
  readPiece: 'SELECT pieces, bytes FROM antelog.blob_pieces WHERE ledger = $1 AND hash = $2 AND piece = $3',
  writePiece: 'INSERT INTO antelog.blob_pieces VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING',
  removeBlob: `
    DELETE FROM antelog.blob_pieces
    WHERE ledger = $1 AND hash = (SELECT set_config('antelog.withdrawn_blob', $2, true))`,

  takeTurn: `SELECT pg_advisory_lock(${TURN})`,
  endTurn: `SELECT pg_advisory_unlock(${TURN})`,
  claim: `SELECT WHERE pg_try_advisory_lock(${lockOf('$2')})`,
  release: `SELECT pg_advisory_unlock(${lockOf('$2')})`,
} as const
