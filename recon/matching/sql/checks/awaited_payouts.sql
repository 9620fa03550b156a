-- Which payouts do lines name, in a feed that has payout rows, although their own row has not come?
-- One row a payout and currency.
--
-- It is due a window after its stated arrival, or else after the payout that took the next lines,
-- and at most `payout_days` after its last line. Where the ledger's entry for it is open, or it is
-- known only from the lines and the ledger lacks it, that is the break.
WITH paid AS (FROM payout_sums WHERE day IS NOT NULL AND NOT implied),

awaited AS (
    SELECT
        payout.*,
        coalesce(payout.arrives_on, least(next.day, payout.last_day + getvariable('payout_days')))
            AS expected_on
    FROM payout_sums AS payout
    ASOF LEFT JOIN (
        SELECT gateway, currency, first_day, min(day) AS day FROM paid GROUP BY ALL
    ) AS next ON next.gateway = payout.gateway AND next.currency = payout.currency
        AND next.first_day > payout.last_day
    WHERE (payout.day IS NULL OR implied) AND gross <> fees AND EXISTS (
        FROM paid
        WHERE paid.gateway = payout.gateway AND (NOT payout.implied OR paid.day <= payout.day)
    )
),

told AS (
    SELECT gateway, currency, coalesce(ref, '') AS ref, kind, gross
    FROM open_items
    WHERE side = 'ledger' OR kind = 'payout'
)

SELECT
    gateway, currency, payout_id, gross - fees AS amount, last_day, calendar.due,
    CASE
        WHEN getvariable('today') > calendar.due AND gateway_reach >= calendar.due
            AND last_day >= getvariable('start')
            AND (gateway, currency, payout_id) NOT IN (SELECT (gateway, currency, ref) FROM told)
            AND (gateway, currency, -amount)
                NOT IN (SELECT (gateway, currency, gross::HUGEINT) FROM told WHERE kind = 'payout')
            THEN name_of([gateway, 'missing payout', payout_id, currency])
    END AS break_id
FROM awaited
JOIN feeds USING (gateway)
JOIN (SELECT gateway, day AS expected_on, due FROM calendar) AS calendar
    USING (gateway, expected_on)
