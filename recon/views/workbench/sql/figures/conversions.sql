-- The lines that move money between this currency and another.
SELECT external_ref, reported_at, kind, original_currency, original_amount, currency, amount
FROM lines
WHERE gateway = $gateway AND $currency IN (currency, original_currency)
    AND (kind = 'conversion' OR original_currency <> currency)
ORDER BY reported_at, row_id
