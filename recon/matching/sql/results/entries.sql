-- The ledger's legs as of this run.
SELECT * EXCLUDE (gateway, position) FROM stored_ledger WHERE occurred_at <= getvariable('as_of')
