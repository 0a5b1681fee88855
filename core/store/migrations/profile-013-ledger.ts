export default `
-- For each record that this account keeps alive: which holders have promised to keep it.
CREATE TABLE ledger (
  address TEXT NOT NULL UNIQUE,
  part TEXT NOT NULL,      -- 'wall', 'channel' or 'file'
  size INTEGER NOT NULL,
  holders TEXT NOT NULL,   -- JSON: when each one last confirmed it
  count INTEGER,           -- how many those are; 1 for a record that is only known to have been stored; NULL if unknown
  checked INTEGER NOT NULL, -- 0 until a holder has answered about it
  refused INTEGER NOT NULL  -- a holder had no room when it was last asked
);
CREATE INDEX ledger_count ON ledger (count, part);
CREATE INDEX ledger_checked ON ledger (checked);
INSERT INTO ledger
  SELECT address,
         -- A box is a CBOR map of three fields, and a slot one of six.
         iif(block, iif(stage = 0 OR length(bytes) > 262144, 'file', 'wall'), iif(substr(bytes, 2, 1) = x'a3', 'channel', 'wall')),
         length(bytes), '{}', stage IS NULL, stage IS NULL, 0
  FROM copies WHERE own;
UPDATE copies SET stage = NULL WHERE stage = 0;
CREATE TRIGGER copy_dropped AFTER DELETE ON copies BEGIN DELETE FROM ledger WHERE address = old.address; END;

-- The box that each of our channel entries went into.
CREATE TABLE sent_entries (id TEXT PRIMARY KEY, address TEXT NOT NULL) WITHOUT ROWID;
-- The first box of each channel that a writer has not seen full.
CREATE TABLE channel_tips (id TEXT PRIMARY KEY, box INTEGER NOT NULL) WITHOUT ROWID;

-- Deleted files of ours, until their holders have had time to hear of it.
CREATE TABLE releases (
  root TEXT PRIMARY KEY,
  ref BLOB NOT NULL,
  blocks TEXT,        -- their addresses, in order; NULL until the list of them has been fetched
  told TEXT NOT NULL, -- the holders that have answered
  since INTEGER NOT NULL
);

-- Every device that a friend's key file has named.
CREATE TABLE friend_devices (peer TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (peer, person)) WITHOUT ROWID;
INSERT INTO friend_devices SELECT peer, person FROM kept_lists;

-- Blobs of keys that several friends' key files lead to, and where a long walk through a friend's must go on.
CREATE TABLE shared_key_blobs (name TEXT PRIMARY KEY, ref BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE unread_key_blobs (
  author TEXT NOT NULL, root TEXT NOT NULL, ref BLOB NOT NULL, PRIMARY KEY (author, root)
) WITHOUT ROWID;

ALTER TABLE tally_outbox ADD COLUMN since INTEGER`
