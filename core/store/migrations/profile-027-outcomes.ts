export default `
-- How the last comparison with a person ended, or a directory's look-up that had to wait.
CREATE TABLE match_outcomes (
  kind TEXT NOT NULL, subject TEXT NOT NULL, at INTEGER NOT NULL, content BLOB NOT NULL, PRIMARY KEY (kind, subject)
)`
