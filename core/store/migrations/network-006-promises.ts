export default `
-- Apart from "held", where a new column would lie behind the record's bytes and cost reading them.
-- standing: 0 a spare copy, 1 promised to a stranger, 2 to a friend or to this node's own account
CREATE TABLE held_terms (address TEXT PRIMARY KEY, standing INTEGER NOT NULL, media INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX held_spare ON held_terms (standing) WHERE standing = 0;
INSERT INTO held_terms SELECT address, iif(range = '', 2, 1), size > 262144 FROM held;
CREATE TRIGGER held_dropped AFTER DELETE ON held BEGIN DELETE FROM held_terms WHERE address = old.address; END;

-- Blocks that their owners have deleted, each with the token that proves it.
CREATE TABLE released (address TEXT NOT NULL UNIQUE, token BLOB NOT NULL, expires INTEGER NOT NULL);

-- Records age from when the last one was stored. That and the clock may each be wrong, so all get three months' grace.
INSERT INTO settings
  SELECT 'time', json_array(start, start, 0)
  FROM (SELECT min(max(changed), 1000 * unixepoch()) AS start FROM held) WHERE start NOT NULL;
UPDATE held SET expires = soonest
  FROM (SELECT (value ->> 1) + 90 * 86400000 AS soonest FROM settings WHERE name = 'time') WHERE expires < soonest`
