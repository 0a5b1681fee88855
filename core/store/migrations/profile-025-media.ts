export default `
-- Files that have been picked and not sent. "shown" is the id by which a draft shows one, and "root" its first block.
CREATE TABLE uploads (
  id TEXT PRIMARY KEY,
  shown TEXT NOT NULL,
  root TEXT NOT NULL,
  attachment BLOB NOT NULL,
  notes TEXT NOT NULL,
  expires INTEGER NOT NULL,
  in_draft INTEGER NOT NULL
);
CREATE INDEX uploads_root ON uploads (root);
-- Their blocks are among the copies, and enter the ledger only when they are sent.
CREATE TABLE upload_blocks (upload TEXT NOT NULL, address TEXT NOT NULL, size INTEGER NOT NULL);
CREATE INDEX upload_blocks_upload ON upload_blocks (upload);
-- Each album's first post, and the posts that add to it.
CREATE TABLE albums (post TEXT PRIMARY KEY, album TEXT NOT NULL);
CREATE INDEX albums_album ON albums (album);
-- Imported posts whose files were not in the download, and may come with its next part.
CREATE TABLE imports_waiting (key TEXT PRIMARY KEY, item BLOB NOT NULL);
INSERT INTO settings SELECT 'reindex', '' WHERE EXISTS (SELECT 1 FROM posts) OR EXISTS (SELECT 1 FROM messages)`
