export default `
ALTER TABLE channel_outbox ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
-- The blocks of long texts and of files that friends have been told to keep alive, as of the last weekly list.
CREATE TABLE listed (address TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO listed SELECT address FROM ledger WHERE part = 'file'`
