-- The movements and lines in this row of the bridge, as ledger minus gateway. What was brought
-- forward also holds the opening balances.
SELECT
    ref AS external_ref, side, id, "at" AS occurred_at, currency,
    (CASE side WHEN 'ledger' THEN gross ELSE -gross END)::HUGEINT AS amount
FROM (FROM explained_items UNION ALL FROM outcomes WHERE bucket NOT IN ('fx_rounding', 'fx_rate'))
WHERE gateway = $gateway AND currency = $currency AND bucket = $row
ORDER BY ref, "at", id
