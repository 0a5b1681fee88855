export default `
-- One row for each job whose last try failed. The work itself is in the tables of its feature.
CREATE TABLE jobs (
  kind TEXT NOT NULL, key TEXT NOT NULL, version TEXT NOT NULL, since INTEGER NOT NULL, tries INTEGER NOT NULL,
  tried INTEGER NOT NULL, rest INTEGER NOT NULL, slow INTEGER NOT NULL, error TEXT NOT NULL, PRIMARY KEY (kind, key)
) WITHOUT ROWID;
INSERT INTO jobs SELECT 'votes', tally, count(*), min(since), 1, 0, 0, 0, 'The proxy did not answer.' FROM tally_outbox
  WHERE state = 'waiting' AND since IS NOT NULL GROUP BY tally;
ALTER TABLE tally_outbox DROP COLUMN since;
ALTER TABLE archive_sites DROP COLUMN tried;
ALTER TABLE archive_sites DROP COLUMN retired;
DELETE FROM settings WHERE name GLOB 'archive-setback/*'`
