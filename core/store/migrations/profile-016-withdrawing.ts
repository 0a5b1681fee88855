export default `
-- The newest version of each subject of ours that is still held back, and so is in neither the vault nor the head.
CREATE TABLE waiting_versions (
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  standing INTEGER NOT NULL,
  rule TEXT NOT NULL,
  seed BLOB NOT NULL,
  envelope TEXT NOT NULL,
  revision INTEGER NOT NULL,
  attributes TEXT NOT NULL,
  key BLOB NOT NULL
);
-- Their envelopes, and what is needed to seal each one again.
CREATE TABLE waiting_envelopes (subject TEXT PRIMARY KEY, bytes BLOB NOT NULL, body BLOB NOT NULL, packed BLOB NOT NULL);

-- Who has joined a circle and has yet to be given its keys. An empty person stands for every friend.
CREATE TABLE newcomers (circle TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (circle, person)) WITHOUT ROWID;
-- 0.1.0 gave a detail whose audience leaves out one person to nobody who joined later.
INSERT INTO newcomers SELECT '', '' FROM vault WHERE kind = 'subject' LIMIT 1;

-- What our own posts said before an edit, which is still what those who did not get the edit see.
CREATE TABLE earlier_versions (envelope TEXT PRIMARY KEY, subject TEXT NOT NULL, content BLOB NOT NULL);
CREATE INDEX earlier_versions_subject ON earlier_versions (subject);
-- Edited subjects whose earlier versions have yet to be read back from our wall.
CREATE TABLE earlier_wanted (subject TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO earlier_wanted
  SELECT id FROM posts WHERE revision > 0 AND content NOT NULL AND id IN (SELECT key FROM vault WHERE kind = 'subject')`
