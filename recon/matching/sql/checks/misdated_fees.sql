-- Which fees, booked in an entry of their own, lie too far from every line under their reference?
-- One row a break. A late correction is no fault, nor is an entry that came after a close.
WITH entries AS (FROM outcomes WHERE side = 'ledger' AND bucket = 'fee' AND fee_day IS NOT NULL),

nearest AS (
    SELECT
        gateway, ref, min(entry.currency) AS currency, sum(DISTINCT entry.fee) AS fee,
        min(abs(entry.day - line.day)) AS days, min(entry.id) AS transaction_id,
        min(line.id) AS line_id, min(entry.day) AS booked_on, min(line.day) AS reported_on,
        min(part_of(entry.row_id)) AS part
    FROM entries AS entry
    JOIN (
        SELECT *, sum(fee) OVER (PARTITION BY gateway, ref) AS all_fees
        FROM reported_lines SEMI JOIN entries USING (gateway, ref)
    ) AS line USING (gateway, ref)
    WHERE line.kind = 'fee' OR (line.fee <> 0 AND entry.fee IN (line.fee, all_fees))
    GROUP BY gateway, ref
)

SELECT
    name_of([gateway, 'fee dates', ref, currency]) AS break_id, gateway, ref AS external_ref,
    'misdated' AS bucket, currency, 0 AS difference, -fee AS ledger_amount, -fee AS gateway_amount,
    midnight_of(least(booked_on, reported_on)) AS occurred_at, transaction_id, line_id,
    'fee' AS kind, concat(booked_on, '/', reported_on) AS detail,
    concat_ws(' ', fee, detail) AS state
FROM nearest JOIN gateways ON gateway = name LEFT JOIN late_parts USING (part)
WHERE days > max_lag_days
    AND least(booked_on, reported_on) > greatest(closed_to, getvariable('start') - 1)
