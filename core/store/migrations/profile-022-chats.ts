export default `
-- What can be revised in a group, a chat or a conversation. A deleted item keeps its row, with no seed.
CREATE TABLE items (
  space TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, author TEXT NOT NULL, seed BLOB, PRIMARY KEY (space, id)
) WITHOUT ROWID;
INSERT INTO items SELECT group_id, id, kind, author, seed FROM group_items;
INSERT OR IGNORE INTO items SELECT group_id, post, '', '', NULL FROM group_struck;
DROP TABLE group_items;
ALTER TABLE group_sequels RENAME TO follow_ups;
ALTER TABLE follow_ups RENAME COLUMN group_id TO space;

-- A deleted message keeps its row, with empty content. A row of the kind 'post' shows that post in the conversation.
-- "late" marks what its author wrote after being removed, and "unconfirmed" what we have sent no receipt for.
ALTER TABLE messages RENAME COLUMN person TO space;
ALTER TABLE messages ADD COLUMN kind TEXT NOT NULL DEFAULT 'message';
ALTER TABLE messages ADD COLUMN name TEXT;
ALTER TABLE messages ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN envelope TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN late INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;
DROP INDEX messages_person;
UPDATE messages SET space = 'with/' || space, envelope = id,
  unconfirmed = author = space AND id NOT IN (SELECT message FROM receipts);
INSERT INTO items SELECT space, id, 'message', author, unhex(id) FROM messages;
CREATE INDEX messages_order ON messages (space, turn, time, id);
CREATE INDEX messages_author ON messages (author, space, turn);
CREATE INDEX messages_time ON messages (time);
CREATE INDEX messages_unread ON messages (space, author) WHERE unread;
CREATE INDEX messages_unconfirmed ON messages (space) WHERE unconfirmed;
INSERT INTO message_words (message_words, rank) VALUES ('secure-delete', 1);
CREATE TABLE message_reactions (
  message TEXT NOT NULL, author TEXT NOT NULL, turn INTEGER NOT NULL, note TEXT NOT NULL, name TEXT NOT NULL, emoji TEXT,
  PRIMARY KEY (message, author)
) WITHOUT ROWID;

-- Our entries that wait for word of a chat's newest members.
CREATE TABLE chat_outbox (id TEXT NOT NULL UNIQUE, chat TEXT NOT NULL, entry BLOB NOT NULL);
-- Entries that came before the key that they were first sealed under.
CREATE TABLE chat_early (
  chat TEXT NOT NULL, key TEXT NOT NULL, carrier TEXT NOT NULL, sealed BLOB NOT NULL, UNIQUE (chat, key, sealed)
);
-- The keys whose channels are closed, and have been read to their end.
CREATE TABLE chat_settled (key TEXT PRIMARY KEY) WITHOUT ROWID;

ALTER TABLE notices ADD COLUMN space TEXT;
-- The newest edition of Kith that each person has been seen to run.
CREATE TABLE editions (person TEXT PRIMARY KEY, edition INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO settings SELECT 'reread', 'due' FROM channel_entries LIMIT 1;
-- Friends' key files are taken in again, and ours are written again, because they now name their edition.
UPDATE walls SET keys = '', keys_checked = 0 WHERE keys NOT NULL;
UPDATE key_files SET due = 2 WHERE person IN (SELECT key FROM vault WHERE kind = 'friendship')`
