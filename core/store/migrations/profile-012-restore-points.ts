export default `
-- The secret under which each friend would look for this device, if they had only their phrase left.
CREATE TABLE restore_points (person TEXT PRIMARY KEY, secret BLOB NOT NULL) WITHOUT ROWID`
