-- What does the exposure journal (SQLite) hold? Rows are added, and never changed or removed.
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;

-- One row for each resolution about to be sent. Amounts are text, since they can exceed 64 bits.
CREATE TABLE IF NOT EXISTS intents (
    number INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    store TEXT NOT NULL,
    reservation_id TEXT NOT NULL,
    policy_scope TEXT NOT NULL,
    asset_id TEXT NOT NULL,
    amount_atomic TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('committed', 'released')),
    operator TEXT NOT NULL,
    reason TEXT NOT NULL,
    override INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    evidence TEXT NOT NULL
);

-- One row for each intent whose fate is known.
CREATE TABLE IF NOT EXISTS results (
    intent INTEGER PRIMARY KEY REFERENCES intents,
    at_ms INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('applied', 'already_handled', 'not_applied')),
    direction TEXT CHECK (direction IN ('committed', 'released')),
    detail TEXT NOT NULL
);

-- One row for each intent whose fate a later review found out. It outranks a row in results.
CREATE TABLE IF NOT EXISTS late_results (
    intent INTEGER PRIMARY KEY REFERENCES intents,
    at_ms INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status = 'already_handled'),
    direction TEXT CHECK (direction IN ('committed', 'released')),
    detail TEXT NOT NULL
);

-- One row each time an operator enters a merchant's settlement id, or withdraws it with NULL.
CREATE TABLE IF NOT EXISTS settlement_ids (
    number INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    reservation_id TEXT NOT NULL,
    policy_scope TEXT NOT NULL,
    asset_id TEXT NOT NULL,
    operator TEXT NOT NULL,
    settlement_id TEXT
);

CREATE TRIGGER IF NOT EXISTS intents_no_update BEFORE UPDATE ON intents
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS intents_no_delete BEFORE DELETE ON intents
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS results_no_update BEFORE UPDATE ON results
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS results_no_delete BEFORE DELETE ON results
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS late_results_no_update BEFORE UPDATE ON late_results
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS late_results_no_delete BEFORE DELETE ON late_results
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS settlement_ids_no_update BEFORE UPDATE ON settlement_ids
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER IF NOT EXISTS settlement_ids_no_delete BEFORE DELETE ON settlement_ids
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;

PRAGMA user_version = 2;
COMMIT;
