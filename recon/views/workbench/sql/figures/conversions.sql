-- Each day's conversions, and lines that the ledger holds in another currency, as ledger minus
-- gateway.
SELECT about::DATE AS day, currency, amount
FROM bridge_parts
WHERE gateway = $gateway AND currency = $currency AND name = 'conversion' AND amount <> 0
ORDER BY about
