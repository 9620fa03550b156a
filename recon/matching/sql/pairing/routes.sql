-- The odd rows with their text, by the route that each takes. Singles and couples are judged on a
-- connection of their own, so this rests on no later step.

-- One row a plain movement, as the index has it.
CREATE MACRO plain_movements(chosen) AS TABLE
SELECT
    key, entry.row_id, transaction_id, getvariable('gateway_names')[gateway_no + 1] AS gateway,
    external_ref AS ref, currency, gross, fee, "at", day
FROM work_entries AS entry
JOIN (FROM odd_movements WHERE route = chosen) ON clearing_row = entry.row_id;

-- One row a line, as a gross amount and a fee.
CREATE MACRO lines_by_route(chosen) AS TABLE
SELECT
    key,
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
FROM work_lines
JOIN (FROM odd_lines WHERE chosen IS NULL OR route = chosen) USING (row_id);
