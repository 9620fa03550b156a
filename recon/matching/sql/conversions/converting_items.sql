-- Which items move money between currencies? One row a conversion line, or half of an exchange.
SELECT
    no, together, bucket, side, gateway, id, ref, own_currency AS currency, own_gross AS gross,
    "at", day, earliest, due, is_current
FROM gross_items JOIN verdicts USING (no)
WHERE (kind = 'conversion' OR is_exchange) AND own_gross <> 0
