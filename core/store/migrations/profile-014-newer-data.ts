export default `
-- What only a newer Kith can read. "place" is the wall, channel or group that it came through.
CREATE TABLE parked (
  space TEXT NOT NULL, place TEXT NOT NULL, id TEXT NOT NULL, bytes BLOB NOT NULL, UNIQUE (space, place, id)
);
-- Envelopes of unknown kinds used to be filed with those that no key opens.
UPDATE envelopes SET state = 0 WHERE state = 1;
-- A comment as it was signed, with any fields that have no column.
ALTER TABLE comments ADD COLUMN content BLOB`
