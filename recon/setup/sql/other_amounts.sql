-- Which amounts do the other tables have, and when? One row a currency, amount and day.
CREATE OR REPLACE TABLE other_amounts AS
WITH amounts(currency, amount, day) AS (
    SELECT currency, amount, rough_day(occurred_at) FROM other_ledger
    UNION ALL
    SELECT currency, amount, booked_on FROM other_bank
    UNION ALL
    SELECT currency, unnest([amount, amount - fee]), rough_day(reported_at) FROM other_settlements
    UNION ALL
    SELECT currency, sum(amount - coalesce(fee, 0)),
        coalesce(max(arrives_on), max(rough_day(reported_at)))
    FROM other_settlements
    WHERE payout_id IS NOT NULL AND kind <> 'payout'
    GROUP BY currency, payout_id
)

SELECT DISTINCT currency, abs(amount) AS amount, day FROM amounts WHERE amount <> 0
