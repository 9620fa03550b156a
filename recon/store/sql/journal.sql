-- The journal's tables (SQLite). An event is one acknowledged write. A posted row is one leg of a
-- single post, which stays here after it has been copied to Parquet.
CREATE TABLE events (
    seq    INTEGER PRIMARY KEY AUTOINCREMENT,
    kind   TEXT NOT NULL,
    at     TEXT NOT NULL,
    body   TEXT NOT NULL,
    tally  TEXT NOT NULL,  -- how many events of each kind there are up to and with this one
    digest TEXT NOT NULL   -- of the other five columns
) STRICT;
CREATE INDEX events_by_kind ON events (kind, seq);

CREATE TABLE posted (
    seq             INTEGER NOT NULL REFERENCES events,
    ledger_entry_id TEXT NOT NULL UNIQUE,
    transaction_id  TEXT NOT NULL,
    account         TEXT NOT NULL,
    amount          INTEGER NOT NULL,
    currency        TEXT NOT NULL,
    external_ref    TEXT,
    occurred_us     INTEGER NOT NULL,
    corrects        TEXT,
    memo            TEXT
) STRICT;
CREATE INDEX posted_by_seq ON posted (seq);
CREATE INDEX posted_by_transaction ON posted (transaction_id);
CREATE INDEX posted_by_reference ON posted (external_ref);
CREATE INDEX posted_by_target ON posted (corrects);

CREATE TRIGGER events_keep BEFORE UPDATE ON events BEGIN SELECT raise(ABORT, 'append only'); END;
CREATE TRIGGER events_stay BEFORE DELETE ON events BEGIN SELECT raise(ABORT, 'append only'); END;
CREATE TRIGGER posted_keep BEFORE UPDATE ON posted BEGIN SELECT raise(ABORT, 'append only'); END;
CREATE TRIGGER posted_stay BEFORE DELETE ON posted BEGIN SELECT raise(ABORT, 'append only'); END;
