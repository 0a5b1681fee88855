export default `
CREATE TABLE invite_arrivals (
  secret TEXT NOT NULL,
  person TEXT NOT NULL,
  note TEXT NOT NULL,
  body BLOB NOT NULL,
  UNIQUE (secret, person)
);
CREATE TABLE former_names (id TEXT PRIMARY KEY, name TEXT NOT NULL, changed INTEGER NOT NULL) WITHOUT ROWID`
