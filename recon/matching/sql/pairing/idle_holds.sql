-- A hold may share a payment's reference and amount. It must not take a movement that a real line
-- needs, and a release must not take a duplicate, so it pairs only if the hold was booked too.
UPDATE items
SET is_alone = true
FROM (
    WITH shared AS (
        FROM items
        WHERE ref IN (SELECT ref FROM items WHERE kind = 'hold')
        QUALIFY bool_or(side = 'gateway' AND kind <> 'hold') OVER (PARTITION BY gateway, ref, currency)
    ),

    amounts AS (
        SELECT
            gateway, ref, currency, gross, bool_or(kind = 'hold') AS has_hold,
            count(*) FILTER (side = 'ledger') > count(*) FILTER (side = 'gateway' AND kind <> 'hold')
                AS has_spare
        FROM shared
        GROUP BY ALL
    )

    SELECT no
    FROM shared
    JOIN amounts AS own USING (gateway, ref, currency, gross)
    LEFT JOIN (SELECT * REPLACE (-gross AS gross) FROM amounts) AS opposite USING (gateway, ref, currency, gross)
    WHERE kind = 'hold' AND (NOT own.has_spare OR (gross > 0 AND opposite.has_hold AND NOT opposite.has_spare))
) AS idle
WHERE items.no = idle.no;
