-- Which lines does this run judge? One row a line, as a gross amount and a fee.
SELECT
    row_id,
    settlement_line_id AS id,
    gateway,
    kind,
    line_ref(kind, external_ref, payout_id) AS ref,
    external_ref,
    original_ref,
    currency,
    line_gross(kind, amount) AS gross,
    line_fee(kind, amount, fee) AS fee,
    original_currency,
    original_amount,
    CASE WHEN kind = 'payout' THEN coalesce(payout_id, external_ref, id) ELSE payout_id END
        AS payout_id,
    reported_at AS "at",
    day_of(reported_at) AS day,
    arrives_on,
    bank_ref
FROM ruled_lines
