-- Which items did people match by hand, and with which payout and day do their fees go? One row a
-- case. For the fee check they are a settled pair like any other.
SELECT break_id, min(payout_id) OVER matched AS home_payout, min(fee_day) OVER matched AS home_day
FROM (
    SELECT break_id, decision, part, if(side = 'gateway', payout_id, NULL) AS payout_id,
        if(side = 'gateway', fee_day, NULL) AS fee_day
    FROM open_items JOIN decided_of(item_cases) USING (break_id)
    WHERE outcome = 'matched_by_hand'
)
WINDOW matched AS (PARTITION BY decision, part)
QUALIFY home_day IS NOT NULL AND row_number() OVER (PARTITION BY break_id) = 1
