-- The fees that the gateway took less those that the ledger booked, by payout or else by month.
-- Differences that are breaks have a row of their own in the bridge.
SELECT about AS payout_or_month, paid_at, ledger_status, part.currency, part.amount
FROM bridge_parts AS part
LEFT JOIN payouts AS payout
    ON payout.gateway = part.gateway AND payout.currency = part.currency AND payout_id = about
WHERE part.gateway = $gateway AND part.currency = $currency AND name = 'fees_not_booked'
    AND part.amount <> 0
ORDER BY paid_at DESC NULLS FIRST, about DESC
