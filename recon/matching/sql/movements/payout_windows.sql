-- A ledger may date a payout by the day that it left or by the day that it arrived. An implied one
-- is known by its arrival alone, so it may have left as early as its last line.
SELECT
    payout.*, least(sent.earliest, CASE WHEN implied THEN last_day END) AS booked_from,
    arrived.due AS booked_by
FROM payout_sums AS payout
JOIN calendar AS sent ON sent.gateway = payout.gateway AND sent.day = payout.day
JOIN calendar AS arrived
    ON arrived.gateway = payout.gateway AND arrived.day = greatest(payout.day, arrives_on)
