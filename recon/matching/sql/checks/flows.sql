-- What moved on both sides? One row a bucket, payout and day, from the outcomes and the bulk pairs.
SELECT
    gateway, side, bucket, is_open, is_open AND home_day IS NULL AS is_unsettled, is_opening,
    currency, own_currency, payout_id, fee_day, fees_by_day, day, booked_on,
    CASE WHEN bucket = 'fee' THEN 'fee' WHEN kind = 'payout' THEN 'payout' END AS lump,
    CASE WHEN fee <> 0 AND fees_by_day THEN ref END AS day_ref,
    sum(lines)::BIGINT AS lines,
    sum(gross)::BIGINT AS gross,
    sum(own_gross)::BIGINT AS own_gross,
    sum(abs(own_gross))::UBIGINT AS volume,
    sum(fee)::BIGINT AS fee,
    sum(booked_fee)::BIGINT AS booked_fee
FROM (
    SELECT * REPLACE (
        if(side = 'ledger' AND home_day IS NOT NULL, home_payout, payout_id) AS payout_id,
        if(side = 'ledger', coalesce(home_day, fee_day), fee_day) AS fee_day
    )
    FROM outcomes LEFT JOIN by_hand USING (break_id)
)
GROUP BY ALL
UNION ALL BY NAME
SELECT
    gateway, bulk_bucket(residue) AS bucket, false AS is_open,
    false AS is_unsettled, false AS is_opening, false AS fees_by_day, currency, payout_id,
    day AS fee_day, volume,
    unnest([
        {'side': 'ledger', 'own_currency': currency, 'day': booked_on, 'booked_on': NULL,
            'lines': 0, 'gross': line_gross + residue * pairs,
            'own_gross': line_gross + residue * pairs, 'fee': fee, 'booked_fee': fee},
        {'side': 'gateway', 'own_currency': currency, 'day': day, 'booked_on': booked_on,
            'lines': pairs, 'gross': line_gross, 'own_gross': line_gross,
            'fee': line_fee, 'booked_fee': 0}
    ], recursive := true)
FROM bulk_totals
