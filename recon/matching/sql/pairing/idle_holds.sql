-- Which holds must not pair? One row a hold. It may share a payment's reference and amount, but it
-- must not take a movement that a real line needs, and a release must not take a duplicate. So it
-- pairs only if the hold was booked too.
WITH shared AS (
    FROM listed_items
    WHERE ref IN (SELECT ref FROM listed_items WHERE kind = 'hold')
    QUALIFY bool_or(side = 'gateway' AND kind <> 'hold') OVER (PARTITION BY gateway, ref, currency)
),

amounts AS (
    SELECT
        gateway, ref, currency, gross, bool_or(kind = 'hold') AS has_hold,
        count(*) FILTER (side = 'ledger')
            > count(*) FILTER (side = 'gateway' AND kind <> 'hold') AS has_spare
    FROM shared
    GROUP BY ALL
)

SELECT no
FROM shared
JOIN amounts AS own USING (gateway, ref, currency, gross)
LEFT JOIN (SELECT * REPLACE (-gross AS gross) FROM amounts) AS opposite
    USING (gateway, ref, currency, gross)
WHERE kind = 'hold'
    AND (NOT own.has_spare OR (gross > 0 AND opposite.has_hold AND NOT opposite.has_spare))
