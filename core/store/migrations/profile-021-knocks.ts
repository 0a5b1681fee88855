export default `
-- "knocks" says that this friend's Kith knocks before it writes to us, and "heard" when it last did.
-- "door" is where we knock before we write to them, if they ask that.
CREATE TABLE knockers (
  person TEXT PRIMARY KEY, knocks INTEGER NOT NULL DEFAULT 0, heard INTEGER NOT NULL DEFAULT 0,
  door BLOB, knocked INTEGER NOT NULL DEFAULT 0, wrote INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
-- Whether the version that this device last wrote asks its reader to knock.
ALTER TABLE key_files ADD COLUMN asks_knock INTEGER NOT NULL DEFAULT 0;
-- Key files are taken in again, because an earlier version passed over their doors.
UPDATE walls SET keys = '', keys_checked = 0 WHERE keys NOT NULL`
