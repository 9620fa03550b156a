-- Late changes that a person carried into the open period. One row a version of an entry.
CREATE OR REPLACE TABLE sealed_prior_period (
    seq BIGINT, carried_at TIMESTAMPTZ, who VARCHAR, why VARCHAR, change VARCHAR, version VARCHAR,
    ledger_entry_id VARCHAR, transaction_id VARCHAR, account VARCHAR, amount BIGINT,
    currency VARCHAR, external_ref VARCHAR, occurred_at TIMESTAMPTZ
);
