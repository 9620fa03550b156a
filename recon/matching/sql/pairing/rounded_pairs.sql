-- The outcomes of the pairs that the shortcut found to be off by rounding. They have no text yet.
CREATE TABLE rounded_outcomes AS
SELECT
    key, gateway, 'fx_rounding' AS bucket, 'sums' AS rule, false AS is_open,
    sums_name(gateway, key, currency, amount) AS break_id, currency, currency AS own_currency,
    payout_id, line_day AS fee_day, false AS fees_by_day, false AS is_opening, false AS is_summary,
    unnest([
        {
            'side': 'ledger', 'row_id': ledger_row, 'kind': NULL, 'gross': gross, 'own_gross': gross,
            'fee': fee, 'booked_fee': fee, 'residue': gross - amount, 'lines': 0, 'at': booked_at,
            'day': booked_day, 'due': booked.due, 'booked_on': NULL, 'ledger_row': NULL
        },
        {
            'side': 'gateway', 'row_id': line_row, 'kind': kind, 'gross': amount, 'own_gross': amount,
            'fee': line_fee, 'booked_fee': 0, 'residue': 0, 'lines': 1, 'at': reported_at,
            'day': line_day, 'due': reported.due, 'booked_on': booked_day, 'ledger_row': ledger_row
        }
    ], recursive := true)
FROM rounded_pairs
JOIN (SELECT gateway, day AS booked_day, due FROM calendar) AS booked USING (gateway, booked_day)
JOIN (SELECT gateway, day AS line_day, due FROM calendar) AS reported USING (gateway, line_day);
