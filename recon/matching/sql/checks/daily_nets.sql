-- What moved each day, summed straight from the rows' totals and apart from the matcher? One row a
-- gateway, currency and day.
SELECT gateway, currency, day, sum(ledger)::HUGEINT AS ledger, sum(net)::HUGEINT AS net
FROM (
    SELECT name AS gateway, currency, day, debits + credits AS ledger, 0 AS net
    FROM ledger_totals JOIN gateways ON account = clearing_account
    UNION ALL
    SELECT feed, currency, day, 0, gross - fee FROM line_totals
    UNION ALL
    SELECT gateway, currency, day, 0, own_gross FROM payout_sums WHERE implied
)
GROUP BY ALL
