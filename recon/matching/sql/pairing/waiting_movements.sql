-- The outcomes of the lone movements that the shortcut found to be within their window.
CREATE TABLE waiting_outcomes AS
SELECT
    key, 'ledger' AS side, leg.row_id, gateway, 'in_transit' AS bucket, 'alone' AS rule,
    true AS is_open, alone_name(gateway, side, id, ref, currency, false) AS break_id, ref, id,
    currency, gross, currency AS own_currency, gross AS own_gross, fee, fee AS booked_fee,
    false AS fees_by_day, 0 AS residue, 0 AS lines, false AS is_opening, false AS is_summary,
    "at", day, due
FROM (
    SELECT
        key, min(row_id) AS row_id, min(occurred_at) AS "at", any_value(transaction_id) AS id,
        any_value(external_ref) AS ref
    FROM work_entries JOIN waiting_entries USING (row_id)
    WHERE account IN getvariable('clearing_accounts')
    GROUP BY key
) AS leg
JOIN waiting_movements USING (key);
