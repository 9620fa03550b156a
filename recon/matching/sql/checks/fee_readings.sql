-- The two sides' fees, by the payout that holds them or else by calendar month. One row a group.
--
-- An open item's fee is no second break. The ledger may have booked it (with the payout) or not
-- (with the missing charge), so `readings` holds each difference. Any that is zero clears the
-- group; otherwise `difference` is the one that fits how the settled items' fees were booked, which
-- is what will be left once the open items are adjusted.
WITH styles AS (
    SELECT
        gateway, currency,
        bool_or(lines > 0) AND NOT bool_or(lines = 0 AND NOT from_opening) AS all_listed
    FROM payout_gaps
    GROUP BY ALL
),

placed AS (
    SELECT
        fees.*,
        CASE
            -- Where payouts list their lines, one that lists none paid out the opening balance.
            WHEN bucket = 'unlisted' AND all_listed THEN 'opening'
            WHEN fees_booked = 'monthly' OR is_month THEN 'month'
            WHEN day_ref IS NOT NULL THEN 'day'
            WHEN payout.from_opening OR (bucket = 'opening' AND all_listed)
                OR is_brought(gateway, currency, payout.first_day) THEN 'opening'
            WHEN payout.lines > 0 THEN 'payout'
            WHEN payout.lines IS NULL AND fees.payout_id IS NOT NULL THEN 'pending'
            WHEN all_listed AND fee_day + getvariable('payout_days') >= gateway_reach THEN 'pending'
            ELSE 'month'
        END AS basis,
        CASE basis
            WHEN 'month' THEN strftime(fee_day, '%Y-%m')
            WHEN 'day' THEN day_ref
            WHEN 'payout' THEN fees.payout_id
            ELSE basis
        END AS name
    FROM placed_fees AS fees
    JOIN gateways ON gateway = gateways.name
    JOIN feeds USING (gateway)
    LEFT JOIN styles USING (gateway, currency)
    LEFT JOIN payout_gaps AS payout USING (gateway, currency, payout_id)
),

summed AS (
    SELECT
        gateway, currency, basis, name,
        sum(booked_fee) AS booked,
        sum(charged) AS charged_in_all,
        coalesce(bool_or(booked_fee <> 0 AND lump IS NULL AND NOT is_open), false) AS with_charges,
        with_charges AND sum(2 * booked_fee - charged) FILTER (lump IS NULL AND NOT is_open) >= 0
            AS mostly_with_charges,
        coalesce(sum(booked_fee) FILTER (lump = 'payout'), 0) AS with_payouts,
        coalesce(bool_or(bucket = 'opening'), false) AS has_opening,
        coalesce(sum(booked_fee - charged) FILTER (NOT is_open), 0) AS without_open,
        sum(if(bucket = 'duplicate_entry', 0, booked_fee - charged)) AS with_open,
        sum(if(bucket IN ('duplicate_entry', 'before_start'), 0, booked_fee - charged))
            AS without_earlier,
        sum(if(bucket IN ('duplicate_entry', 'duplicate_line'), 0, booked_fee - charged))
            AS without_duplicates,
        sum(CASE
            WHEN bucket IN ('duplicate_entry', 'duplicate_line') THEN 0
            WHEN bucket = 'fee_netted' THEN booked_fee
            ELSE booked_fee - charged
        END) AS without_netted
    FROM placed
    GROUP BY ALL
)

SELECT
    summed.*,
    [without_open, with_open, without_earlier, without_duplicates, without_netted] AS readings,
    CASE
        WHEN 0 IN readings THEN 0
        WHEN mostly_with_charges THEN without_open
        -- The smallest. An invoice covers netted fees too.
        ELSE list_reduce(
            [without_earlier, without_duplicates, if(is_monthly, with_open, without_netted)],
            lambda best, next: if(abs(next) < abs(best), next, best),
            with_open
        )
    END AS difference
FROM summed
JOIN (SELECT name AS gateway, fees_booked = 'monthly' AS is_monthly FROM gateways) USING (gateway)
