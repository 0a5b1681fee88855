export default `
-- Friends' devices that have offered to help. "inbox" is null once one has stopped.
-- "looks" counts how often we have looked whether it is on, and "found" how often it was. Both fade.
CREATE TABLE helper_offers (
  peer TEXT PRIMARY KEY, person TEXT NOT NULL, address TEXT NOT NULL, pass BLOB NOT NULL, inbox BLOB,
  looks REAL NOT NULL DEFAULT 0, found REAL NOT NULL DEFAULT 0
);
-- When each helper that we rely on last answered, "directly" or "somehow". "lost" is 1 for a silence and 2 for a refusal.
CREATE TABLE helper_contacts (
  peer TEXT NOT NULL, way TEXT NOT NULL, heard INTEGER NOT NULL, lost INTEGER NOT NULL, PRIMARY KEY (peer, way)
);
-- Our requests in helpers' inboxes. "secret" names the channel of the reply.
CREATE TABLE helper_requests (
  topic TEXT NOT NULL, id TEXT NOT NULL, peer TEXT NOT NULL, salt BLOB NOT NULL, secret BLOB NOT NULL,
  at INTEGER NOT NULL, reply BLOB, PRIMARY KEY (topic, id)
);
-- What has come to our own inbox. "letter" is null once it has been answered, and "bytes" is then the answer's size.
CREATE TABLE helper_inbox (id TEXT PRIMARY KEY, at INTEGER NOT NULL, letter BLOB, bytes INTEGER NOT NULL);
-- The public keys of a count, as its board or its counter gave them.
CREATE TABLE tally_keys (tally TEXT PRIMARY KEY, announcements BLOB NOT NULL);
-- Secret polls that were asked again, and the posts that did so.
CREATE TABLE poll_reruns (post TEXT PRIMARY KEY, author TEXT NOT NULL, replaces TEXT NOT NULL)`
