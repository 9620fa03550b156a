-- What is left, only one side has. It waits, or is overdue.
INSERT INTO verdicts
WITH matched AS (
    SELECT DISTINCT side, gateway, ref, currency, gross, day
    FROM items JOIN verdicts USING (no)
    WHERE bucket = 'matched'
        AND ref IN (SELECT ref FROM comparable ANTI JOIN verdicts USING (no))
),

twins AS (
    SELECT DISTINCT no
    FROM (FROM comparable ANTI JOIN verdicts USING (no)) AS item
    JOIN matched USING (side, gateway, ref, currency, gross)
    WHERE matched.day BETWEEN item.earliest AND item.due
),

-- In a summary book the lines of one day or payout wait together, as one break.
waiting AS (
    SELECT
        * REPLACE (if(bool_or(due IS NULL) OVER whole, NULL, max(due) OVER whole) AS due),
        min(no) OVER whole AS together
    FROM leftovers
    WHERE is_summary AND side = 'gateway'
    WINDOW whole AS (PARTITION BY gateway, ref, id, currency)
    UNION ALL
    SELECT *, no FROM leftovers WHERE NOT (is_summary AND side = 'gateway')
),

timed AS (
    SELECT
        item.*,
        -- A payout that the export has announced for a later day has not had its time yet.
        CASE WHEN announced.payout_id IS NULL THEN timing_of(side, due, ledger_reach, gateway_reach)
        END AS timing
    FROM waiting AS item
    JOIN feeds USING (gateway)
    LEFT JOIN (FROM payout_sums WHERE day IS NULL AND arrives_on IS NOT NULL) AS announced
        ON announced.gateway = item.gateway AND announced.payout_id = item.ref
        AND announced.currency = item.currency
)

SELECT
    no,
    together,
    CASE
        WHEN kind = 'hold' THEN 'held'
        WHEN kind = 'conversion' OR is_exchange THEN 'conversion'
        WHEN timing = 'overdue' AND no IN (FROM twins)
            THEN if(side = 'ledger', 'duplicate_entry', 'duplicate_line')
        ELSE one_sided_bucket(side, timing)
    END,
    one_sided_rule(timing)
FROM timed;
