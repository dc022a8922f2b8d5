/** Makes the tables that all the ledgers of a database share. It is run as one transaction. */
export const SCHEMA = `
CREATE TABLE antelog.batches (
  ledger text COLLATE "C" NOT NULL,
  first_byte bigint NOT NULL,
  end_byte bigint NOT NULL CHECK (end_byte = first_byte + length(bytes)),
  first_position bigint NOT NULL,
  end_position bigint NOT NULL,
  token uuid NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (ledger, first_byte)
);
CREATE TABLE antelog.checkpoints (
  ledger text COLLATE "C" NOT NULL,
  size bigint NOT NULL,
  note bytea NOT NULL,
  PRIMARY KEY (ledger, size)
);
CREATE TABLE antelog.blob_pieces (
  ledger text COLLATE "C" NOT NULL,
  hash text COLLATE "C" NOT NULL,
  piece integer NOT NULL,
  pieces integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (ledger, hash, piece)
);

-- Uncompressed, so that a part of a batch can be read without the rest.
ALTER TABLE antelog.batches ALTER bytes SET STORAGE EXTERNAL;
ALTER TABLE antelog.blob_pieces ALTER bytes SET STORAGE EXTERNAL;

CREATE VIEW antelog.events AS
  SELECT ledger, first_position + number - 1 AS position, line
  FROM antelog.batches,
    unnest(string_to_array(rtrim(convert_from(bytes, 'UTF8'), chr(10)), chr(10))) WITH ORDINALITY AS lines (line, number);

CREATE FUNCTION antelog.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'antelog.% is append-only, and refuses %', TG_TABLE_NAME, TG_OP;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON antelog.batches
  EXECUTE FUNCTION antelog.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON antelog.checkpoints
  EXECUTE FUNCTION antelog.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON antelog.blob_pieces
  EXECUTE FUNCTION antelog.refuse_change();
CREATE TRIGGER only_withdrawn BEFORE DELETE ON antelog.blob_pieces FOR EACH ROW
  WHEN (OLD.hash IS DISTINCT FROM current_setting('antelog.withdrawn_blob', true))
  EXECUTE FUNCTION antelog.refuse_change();
`
