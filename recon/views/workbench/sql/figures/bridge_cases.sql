-- The cases in this row of the bridge. Their amounts add up to it.
SELECT break_id, external_ref, name AS bucket, occurred_at, part.currency, amount
FROM bridge_parts AS part
LEFT JOIN cases USING (break_id)
LEFT JOIN decided USING (break_id)
WHERE part.gateway = $gateway AND part.currency = $currency AND coalesce(outcome, name) = $row
ORDER BY abs(amount) DESC, break_id
