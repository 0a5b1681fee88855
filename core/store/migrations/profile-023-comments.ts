export default `
-- A person's latest edit or deletion of a comment. It may come before the comment does.
CREATE TABLE amendments (
  post TEXT NOT NULL, comment TEXT NOT NULL, author TEXT NOT NULL, turn INTEGER NOT NULL, note TEXT NOT NULL,
  content BLOB NOT NULL, signed BLOB, PRIMARY KEY (post, comment, author)
);
-- Every answer to an event or an open poll, because closing a poll names those that count.
CREATE TABLE answers (
  post TEXT NOT NULL, note TEXT NOT NULL, author TEXT NOT NULL, name TEXT NOT NULL, turn INTEGER NOT NULL,
  choices TEXT NOT NULL, signed BLOB, PRIMARY KEY (post, note)
);
CREATE INDEX answers_author ON answers (author);
ALTER TABLE reactions ADD COLUMN name TEXT;
-- "edit" is the amendment that gave the text, and "words" the comment's row in the index.
ALTER TABLE comments ADD COLUMN edit BLOB;
ALTER TABLE comments ADD COLUMN words INTEGER;
CREATE INDEX comments_id ON comments (id);
CREATE INDEX comments_words ON comments (words);
CREATE VIRTUAL TABLE comment_words USING fts5 (words, tokenize = 'ascii', prefix = '1 2');
INSERT INTO comment_words (comment_words, rank) VALUES ('secure-delete', 1);

-- When each event starts, unless it has been cancelled.
CREATE TABLE events (post TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX events_at ON events (at);

-- Each person's latest offer of friendship, and whom our friends have introduced to us.
CREATE TABLE offers (person TEXT PRIMARY KEY, at INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE introductions (
  person TEXT NOT NULL, by TEXT NOT NULL, name TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (person, by)
) WITHOUT ROWID`
