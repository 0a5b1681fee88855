export default `
-- The friends whose Kith knocks before it writes to us. "door" is where we knock before we write to them, if they ask that.
CREATE TABLE knockers (
  person TEXT PRIMARY KEY, door BLOB, knocked INTEGER NOT NULL DEFAULT 0, heard INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
-- Whether the version that this device last wrote asks its reader to knock.
ALTER TABLE key_files ADD COLUMN asks_knock INTEGER NOT NULL DEFAULT 0`
