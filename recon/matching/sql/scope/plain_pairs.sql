-- Nearly every reference has one plain movement and one line of the same amount, which rule 1
-- matches whatever else the book holds. Such pairs are summed straight from the indexes. Every
-- other key is odd, and its rows go through the full rules.

-- One row a gateway, currency, payout and pair of days; or one row a key whose two sides differ.
CREATE MACRO pair_sums(movements, lines, odd, as_of) AS TABLE
SELECT
    CASE WHEN (
        movement.key_check = line.key_check
        AND getvariable('reference_gateways')[movement.gateway_no + 1] = line.feed
        AND CASE
            WHEN movement.currency = line.currency THEN movement.gross = line.amount
            ELSE movement.currency = line.original_currency
                AND movement.gross = line.original_amount
        END
    ) IS NOT TRUE THEN key END AS odd_key,
    movement.gateway_no,
    movement.currency,
    line.currency AS line_currency,
    line.payout_id,
    movement.day AS booked_on,
    line.day,
    count(*) AS pairs,
    sum(movement.gross)::DECIMAL(38) AS gross,
    sum(movement.fee)::DECIMAL(38) AS fee,
    sum(line.amount)::DECIMAL(38) AS line_gross,
    sum(line.fee)::DECIMAL(38) AS line_fee,
    sum(abs(line.amount))::DECIMAL(38) AS volume
FROM (
    FROM query_table(movements) ANTI JOIN query_table(odd) USING (key)
    WHERE plain AND last_at <= as_of
) AS movement
JOIN (FROM query_table(lines) WHERE last_at <= as_of) AS line USING (key)
GROUP BY ALL;

CREATE TABLE odd_keys AS
SELECT node AS key FROM scoped_edges
UNION
SELECT other FROM scoped_edges
UNION
SELECT key FROM forced_keys;

CREATE TABLE pair_totals AS
FROM pair_sums(scoped_ledger, scoped_lines, odd_keys, NULL::TIMESTAMPTZ) LIMIT 0;
