export default `
-- Headers other than a group's newest. One with bytes is a branch that waits to be merged, and one without is past.
CREATE TABLE group_branches (group_id TEXT NOT NULL, id TEXT NOT NULL, bytes BLOB, PRIMARY KEY (group_id, id));
-- When an entry of ours was seen on its epoch's final list. It is kept for a while, in case that branch loses.
ALTER TABLE group_outbox ADD COLUMN listed INTEGER;
ALTER TABLE groups ADD COLUMN unsent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE group_desk ADD COLUMN seen INTEGER NOT NULL DEFAULT 0`
