-- What is the verdict on each item? One row an item.
--
-- What no rule has compared, only one side has. It is overdue once as_of is past its due day and
-- the other side's feed reaches that day. Where only the feed is behind, it is stale.
WITH leftovers AS NOT MATERIALIZED (FROM gross_items ANTI JOIN compared_verdicts USING (no)),

matched AS (
    SELECT DISTINCT side, gateway, ref, currency, gross, day
    FROM gross_items JOIN compared_verdicts USING (no)
    WHERE bucket = 'matched'
),

twins AS (
    SELECT DISTINCT no
    FROM (FROM comparable ANTI JOIN compared_verdicts USING (no)) AS item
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
        announced.payout_id IS NULL AND getvariable('today') > due AS is_late,
        is_late AND if(side = 'ledger', gateway_reach, ledger_reach) >= due AS is_overdue
    FROM waiting AS item
    JOIN feeds USING (gateway)
    LEFT JOIN (FROM payout_sums WHERE day IS NULL AND arrives_on IS NOT NULL) AS announced
        ON announced.gateway = item.gateway AND announced.payout_id = item.ref
        AND announced.currency = item.currency
)

FROM compared_verdicts
UNION ALL
SELECT
    no,
    together,
    CASE
        WHEN kind = 'hold' THEN 'held'
        WHEN kind = 'conversion' OR is_exchange THEN 'conversion'
        WHEN is_overdue IS NOT TRUE THEN 'in_transit'
        WHEN no IN (FROM twins) THEN if(side = 'ledger', 'duplicate_entry', 'duplicate_line')
        ELSE if(side = 'ledger', 'missing_in_gateway', 'missing_in_ledger')
    END,
    if(is_late AND is_overdue IS NOT TRUE, 'stale', 'one_sided')
FROM timed
