-- The payouts that have left the gateway, beside what the bank received for each, and the deposits
-- that have no payout of their own.
SELECT
    day, due, external_ref, break_id, row AS bank_status, currency, paid_out AS amount, received,
    paid_out - received AS difference
FROM bank_bridge_items
WHERE gateway = $gateway AND currency = $currency
    AND row = $row
ORDER BY day DESC, external_ref, break_id
