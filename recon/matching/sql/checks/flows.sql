-- All that moved on both sides, by bucket: the plain pairs' sums and the other items' outcomes.
-- For the fee check, items matched by hand are a settled pair like any other.
CREATE TABLE by_hand AS
SELECT break_id, min(payout_id) OVER matched AS home_payout, min(fee_day) OVER matched AS home_day
FROM (
    SELECT break_id, decision, part, if(side = 'gateway', payout_id, NULL) AS payout_id,
        if(side = 'gateway', fee_day, NULL) AS fee_day
    FROM open_items JOIN decided USING (break_id)
    WHERE outcome = 'matched_by_hand'
)
WINDOW matched AS (PARTITION BY decision, part)
QUALIFY home_day IS NOT NULL AND row_number() OVER (PARTITION BY break_id) = 1;

CREATE VIEW named_pair_totals AS
SELECT
    *, getvariable('gateway_names')[gateway_no + 1] AS gateway,
    getvariable('currencies')[currency_no + 1] AS currency,
    getvariable('currencies')[line_currency_no + 1] AS line_currency
FROM pair_totals;

CREATE TABLE flows AS
SELECT
    gateway, side, bucket, is_open, is_open AND home_day IS NULL AS is_unsettled, is_opening,
    currency, own_currency, payout_id, fee_day, fees_by_day, day, booked_on,
    CASE WHEN bucket = 'fee' THEN 'fee' WHEN kind = 'payout' THEN 'payout' END AS lump,
    CASE WHEN fee <> 0 AND ((fee_day IS NULL AND NOT is_open) OR fees_by_day) THEN ref END
        AS fee_ref,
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
    gateway, if(residue = 0, 'matched', 'fx_rounding') AS bucket, false AS is_open,
    false AS is_unsettled, false AS is_opening, false AS fees_by_day, currency, payout_id,
    day AS fee_day, volume,
    unnest([
        {'side': 'ledger', 'own_currency': currency, 'day': booked_on, 'booked_on': NULL,
            'lines': 0, 'gross': gross, 'own_gross': gross, 'fee': fee, 'booked_fee': fee},
        {'side': 'gateway', 'own_currency': line_currency, 'day': day, 'booked_on': booked_on,
            'lines': pairs, 'gross': gross - residue * pairs, 'own_gross': line_gross,
            'fee': line_fee, 'booked_fee': 0}
    ], recursive := true)
FROM named_pair_totals;
