-- The sums with the open cases beside them, so that a decision can move a case to another row.
CREATE VIEW bridge_parts AS
FROM bridge_sums
UNION ALL
SELECT gateway, currency, bucket, break_id, if(side = 'ledger', gross, -gross), lines, NULL
FROM single_outcomes;

CREATE VIEW line_sums AS
FROM settled_sums
UNION ALL
SELECT gateway, own_currency, bucket, break_id, lines, own_gross, fee, abs(own_gross)::UBIGINT
FROM outcomes
WHERE is_open AND side = 'gateway' AND lines > 0;
