-- What became of each movement and line that have only each other, and differ? Two outcomes each.
CREATE TABLE couple_outcomes AS
WITH couples AS (
    SELECT
        key, gateway, ref, payout_id, kind, line.row_id, line.id, line.fee AS line_fee,
        line.currency AS own_currency, line.gross AS own_gross, line.at AS reported_at, line.day,
        movement.row_id AS ledger_row, transaction_id, movement.currency, movement.gross,
        movement.fee, movement.at AS booked_at, movement.day AS booked_on,
        is_read_in_original(movement.currency, line.currency, original_currency, original_amount)
            AS in_original,
        if(in_original, original_currency, line.currency) AS line_currency,
        if(in_original, original_amount, line.gross) AS line_gross,
        coalesce(original_currency <> line.currency AND NOT in_original, false) AS is_converted
    FROM plain_movements('couple') AS movement
    JOIN lines_by_route('couple') AS line USING (key, gateway, ref)
),

judged AS (
    SELECT
        couples.*, booked.due AS booked_due, reported.due,
        if(currency = line_currency, 'sums', 'currencies') AS rule,
        if(rule = 'currencies', 'currency_mismatch', difference_bucket(
            gross::HUGEINT - line_gross, line_gross, if(in_original OR fee <> 0, NULL, line_fee),
            is_converted::INT, is_converted, false, fx_tolerance
        )) AS bucket
    FROM couples
    JOIN gateways ON couples.gateway = name
    JOIN calendar AS booked ON booked.gateway = name AND booked.day = booked_on
    JOIN calendar AS reported ON reported.gateway = name AND reported.day = couples.day
)

SELECT
    key, gateway, ref, bucket, rule, bucket <> 'fx_rate' AS is_open, payout_id, day AS fee_day,
    group_name(gateway, rule, key, currency, gross) AS break_id, false AS fees_by_day, 0 AS residue,
    false AS is_opening, false AS is_summary,
    unnest([
        {
            'side': 'ledger', 'row_id': ledger_row, 'id': transaction_id, 'kind': NULL,
            'currency': currency, 'gross': gross, 'own_currency': currency, 'own_gross': gross,
            'fee': fee, 'booked_fee': fee, 'lines': 0, 'at': booked_at, 'day': booked_on,
            'due': booked_due, 'booked_on': NULL, 'ledger_row': NULL
        },
        {
            'side': 'gateway', 'row_id': row_id, 'id': id, 'kind': kind, 'currency': line_currency,
            'gross': line_gross, 'own_currency': own_currency, 'own_gross': own_gross,
            'fee': line_fee, 'booked_fee': 0, 'lines': 1, 'at': reported_at, 'day': day, 'due': due,
            'booked_on': booked_on, 'ledger_row': ledger_row
        }
    ], recursive := true)
FROM judged;
