-- The movements and lines in this row of the bridge, as ledger minus gateway. What was brought
-- forward also holds the opening balances.
SELECT
    ref AS external_ref, side, id, "at" AS occurred_at, currency,
    (CASE side WHEN 'ledger' THEN gross ELSE -gross END)::HUGEINT AS amount
FROM outcomes_with_rounding
WHERE gateway = $gateway AND currency = $currency AND bucket = $row
ORDER BY ref, "at", id
