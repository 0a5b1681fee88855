export default `
ALTER TABLE posts ADD COLUMN space TEXT NOT NULL DEFAULT '';
-- Whether the post's thread travels in a channel of its own, and not in its space.
ALTER TABLE posts ADD COLUMN own_channel INTEGER NOT NULL DEFAULT 1;
UPDATE posts SET space = coalesce(group_id, author), own_channel = group_id IS NULL;
-- The items of groups that have not been deleted, with the seed that opens their edits and replies.
CREATE TABLE group_items (
  id TEXT PRIMARY KEY, group_id TEXT NOT NULL, kind TEXT NOT NULL, author TEXT NOT NULL, seed BLOB NOT NULL
) WITHOUT ROWID;
INSERT INTO group_items SELECT id, group_id, 'post', author, seed FROM posts
  WHERE group_id IS NOT NULL AND content IS NOT NULL;
DROP INDEX posts_group;
ALTER TABLE posts DROP COLUMN group_id;
CREATE INDEX posts_space ON posts (space, time, serial) WHERE content IS NOT NULL;
ALTER TABLE archives RENAME COLUMN group_id TO space;
UPDATE archives SET space = owner WHERE space IS NULL`
