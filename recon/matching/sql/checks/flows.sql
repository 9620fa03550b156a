-- All that moved on both sides, by bucket: the plain pairs' sums and the other items' outcomes.
CREATE TABLE flows AS
SELECT
    gateway, side, bucket, is_open, is_opening,
    currency, own_currency, payout_id, fee_day, fees_by_day, day, booked_on,
    CASE WHEN bucket = 'fee' THEN 'fee' WHEN kind = 'payout' THEN 'payout' END AS lump,
    CASE WHEN fee <> 0 AND ((fee_day IS NULL AND NOT is_open) OR fees_by_day) THEN ref END AS fee_ref,
    sum(lines)::BIGINT AS lines,
    sum(gross)::BIGINT AS gross,
    sum(own_gross)::BIGINT AS own_gross,
    sum(abs(own_gross))::UBIGINT AS volume,
    sum(fee)::BIGINT AS fee,
    sum(booked_fee)::BIGINT AS booked_fee
FROM outcomes
GROUP BY ALL
UNION ALL BY NAME
SELECT
    getvariable('reference_gateways')[gateway_no + 1] AS gateway,
    'matched' AS bucket, false AS is_open, false AS is_opening, false AS fees_by_day,
    currency, payout_id, day AS fee_day, gross, volume,
    unnest([
        {'side': 'ledger', 'own_currency': currency, 'day': booked_on, 'booked_on': NULL, 'lines': 0,
            'own_gross': gross, 'fee': fee, 'booked_fee': fee},
        {'side': 'gateway', 'own_currency': line_currency, 'day': day, 'booked_on': booked_on,
            'lines': pairs, 'own_gross': line_gross, 'fee': line_fee, 'booked_fee': 0}
    ], recursive := true)
FROM pair_totals;

-- Each step adds what needs a person's eye, or soon may. One row a break, or an item in transit.
-- `state` changes whenever the rows under a case do, so that a decision on it can lapse.
CREATE TABLE cases (
    break_id VARCHAR, gateway VARCHAR, external_ref VARCHAR, bucket VARCHAR, currency VARCHAR,
    difference BIGINT, ledger_amount BIGINT, gateway_amount BIGINT, occurred_at TIMESTAMPTZ,
    due DATE, is_break BOOLEAN DEFAULT true, waits_on VARCHAR, transaction_id VARCHAR,
    line_id VARCHAR, payout_id VARCHAR, kind VARCHAR, detail VARCHAR, state VARCHAR
);
