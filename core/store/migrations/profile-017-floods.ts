export default `
ALTER TABLE comments ADD COLUMN signed BLOB;
ALTER TABLE comments ADD COLUMN standing TEXT NOT NULL DEFAULT 'in';
ALTER TABLE reactions ADD COLUMN signed BLOB;
CREATE INDEX reactions_author ON reactions (author);
CREATE INDEX notices_post ON notices (post);
CREATE TABLE threads (
  post TEXT PRIMARY KEY, opened INTEGER NOT NULL DEFAULT 0, boxes INTEGER NOT NULL DEFAULT 0,
  ruling INTEGER, parts INTEGER NOT NULL DEFAULT 0, channel BLOB
) WITHOUT ROWID;
CREATE TABLE rulings (
  post TEXT NOT NULL, author TEXT NOT NULL, turn INTEGER NOT NULL, sealed BLOB NOT NULL,
  PRIMARY KEY (post, author)
);
CREATE TABLE left_channels (secret BLOB PRIMARY KEY, post TEXT NOT NULL, farewell TEXT) WITHOUT ROWID;
CREATE TABLE poll_rolls (post TEXT PRIMARY KEY, voters TEXT NOT NULL, checked TEXT NOT NULL, serial INTEGER NOT NULL);

DELETE FROM notices WHERE id IN (SELECT value FROM moderation, json_each(hidden));
UPDATE notices SET excerpt = '' WHERE kind = 'mention' AND post IN (SELECT id FROM posts WHERE revision > 0)`
