-- The items in this row of the bridge, as ledger minus gateway. Their amounts add up to it. One
-- with no due day is final, or waits for its payout.
SELECT
    day, due, external_ref, break_id, id,
    coalesce(break_id, id) IS NULL AND external_ref NOT IN (SELECT payout_id FROM payouts)
        AS is_label,
    currency, amount
FROM bridge_items
WHERE gateway = $gateway AND currency = $currency AND row = $row
ORDER BY day, external_ref, id, break_id
