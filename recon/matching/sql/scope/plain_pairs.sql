-- Nearly every reference has one plain movement and one line of the same amount, which rule 1
-- matches whatever else the book holds. Such pairs are summed straight from the indexes. Every
-- other key is odd, and its rows go through the full rules.

-- One row a gateway, currency, payout and pair of days; or, with no sums, one row a key that turns
-- out to be odd. Keys already known to be odd, which include all that repeat, are left out.
-- Posts still in the journal (part 0) will get other row ids, so they stay out of the sums.
CREATE MACRO pair_sums(movements, lines, odd, as_of) AS TABLE
SELECT
    CASE
        WHEN movement.key_check = line.key_check AND movement.is_whole AND line.plain
            AND movement.gateway_no = line.gateway_no
            AND (movement.day < getvariable('start')) = (line.day < getvariable('start'))
            AND CASE
                WHEN movement.currency = line.currency THEN movement.gross = line.amount
                ELSE movement.currency = line.original_currency AND movement.gross = line.original_amount
            END
            THEN NULL
        ELSE key
    END AS odd_key,
    movement.gateway_no,
    movement.currency,
    line.currency AS line_currency,
    line.payout_id,
    movement.day AS booked_on,
    line.day,
    count(*) AS pairs,
    sum(movement.gross)::BIGINT AS gross,
    sum(movement.fee)::BIGINT AS fee,
    sum(line.amount)::BIGINT AS line_gross,
    sum(line.fee)::BIGINT AS line_fee,
    sum(abs(line.amount))::UBIGINT AS volume
FROM (
    SELECT *, getvariable('gateway_of_part')[part] AS gateway_no
    FROM query_table(lines) ANTI JOIN query_table(odd) USING (key)
    WHERE last_at <= as_of
) AS line
FULL JOIN (
    SELECT *, last_at <= as_of AND part <> 0 AS is_whole
    FROM query_table(movements) ANTI JOIN query_table(odd) USING (key)
    WHERE plain AND day <= day_of(as_of)
) AS movement USING (key)
GROUP BY ALL;

-- Each part's index is sorted by key already, which makes this sort next to free.
CREATE MACRO repeated_keys(source) AS TABLE
SELECT key
FROM (SELECT key, lag(key) OVER (ORDER BY key) AS last_key FROM query_table(source))
WHERE key = last_key;

CREATE TABLE odd_keys AS
SELECT node AS key FROM scoped_edges
UNION
SELECT other FROM scoped_edges
UNION
SELECT key FROM forced_keys;

CREATE TABLE pair_totals (
    odd_key UBIGINT, gateway_no UTINYINT, currency VARCHAR, line_currency VARCHAR, payout_id VARCHAR,
    booked_on DATE, day DATE, pairs BIGINT, gross BIGINT, fee BIGINT, line_gross BIGINT,
    line_fee BIGINT, volume UBIGINT
);
