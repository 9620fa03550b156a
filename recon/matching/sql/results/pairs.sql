-- The plain pairs that the run only summed, listed again from the indexes. One row a pair.
CREATE MACRO plain_pairs(movements, lines) AS TABLE
SELECT
    key, line.feed AS gateway, line.currency, line.row_id, amount, line.day,
    movement.row_id + first_clearing_leg AS ledger_row, gross, movement.day AS booked_on,
    coalesce(cleared_earlier, movement.last_at) AS booked_at,
    movement.currency = line.currency AND gross <> amount AS is_rounded
FROM query_table(lines) AS line
JOIN query_table(movements) AS movement USING (key)
ANTI JOIN all_odd_keys USING (key)
WHERE movement.plain AND (gross < 0) = (amount < 0)
    AND line.feed = getvariable('gateway_names')[gateway_no + 1]
    AND line.last_at <= getvariable('as_of') AND movement.last_at <= getvariable('as_of');

-- Those that are off by rounding. Only a converted line can be, which keeps the join small.
CREATE VIEW rounded_pairs AS
WITH converted AS (FROM line_index WHERE original_currency_no <> currency_no)

SELECT *, group_name(gateway, 'sums', key, currency, amount) AS break_id
FROM plain_pairs(ledger_index, converted)
WHERE is_rounded;

-- Rounded pairs as two outcomes each, with the text of their rows.
CREATE MACRO rounded_outcomes(pairs, entries, lines) AS TABLE
SELECT
    pair.gateway, 'fx_rounding' AS bucket, 'sums' AS rule, false AS is_open, false AS is_summary,
    break_id, line.external_ref AS ref, pair.currency, payout_id,
    unnest([
        {
            'side': 'ledger', 'row_id': ledger_row, 'id': transaction_id, 'kind': NULL,
            'gross': gross, 'lines': 0, 'at': booked_at, 'day': booked_on, 'due': booked.due
        },
        {
            'side': 'gateway', 'row_id': pair.row_id, 'id': settlement_line_id, 'kind': kind,
            'gross': pair.amount, 'lines': 1, 'at': reported_at, 'day': pair.day,
            'due': reported.due
        }
    ], recursive := true)
FROM query_table(pairs) AS pair
JOIN query_table(lines) AS line USING (row_id)
JOIN query_table(entries) AS entry ON entry.row_id = ledger_row
JOIN calendar AS booked ON booked.gateway = pair.gateway AND booked.day = booked_on
JOIN calendar AS reported ON reported.gateway = pair.gateway AND reported.day = pair.day;
