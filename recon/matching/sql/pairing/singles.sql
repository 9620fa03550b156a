-- What became of the movements and lines that have nothing to pair with? One row each.
CREATE TABLE singles AS
WITH sides AS (
    FROM (SELECT 'ledger' AS side, * RENAME (transaction_id AS id) FROM plain_movements('single'))
    UNION ALL BY NAME
    SELECT 'gateway' AS side, key, row_id, id, gateway, ref, kind, currency, gross, fee, payout_id,
        "at", day
    FROM lines_by_route('single')
),

days AS (
    SELECT gateway, day, side, due, timing_of(side, due, ledger_reach, gateway_reach) AS timing
    FROM calendar JOIN feeds USING (gateway), (SELECT unnest(['ledger', 'gateway']) AS side)
)

SELECT
    sides.*, due, one_sided_bucket(side, timing) AS bucket, one_sided_rule(timing) AS rule,
    alone_name(gateway, side, id, ref, currency, false) AS break_id, NULL::VARCHAR AS detail
FROM sides JOIN days USING (gateway, day, side);
