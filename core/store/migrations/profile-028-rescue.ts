export default `
-- The new identities that claim to succeed a retired one.
CREATE TABLE claims (
  former TEXT NOT NULL, id TEXT NOT NULL, agreement BLOB NOT NULL, name TEXT NOT NULL, seen INTEGER NOT NULL,
  declined INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (former, id)
);
-- Conversations from before one side moved. "kept" has the ids of the letters of "former" that count.
CREATE TABLE earlier_conversations (
  id TEXT PRIMARY KEY, person TEXT NOT NULL, author TEXT NOT NULL, content BLOB NOT NULL, pulled INTEGER NOT NULL DEFAULT 0
);
-- What our earlier identity had, and this one has yet to publish again. "id" is its old id, and "next" its new one.
CREATE TABLE belongings (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, next TEXT NOT NULL, rule TEXT NOT NULL, seed BLOB NOT NULL, content BLOB NOT NULL
)`
