-- Nearly every reference has one plain movement and one line of the same amount, or one such pair
-- in each direction, which rule 1 matches whatever else the book holds. Such pairs are summed
-- straight from the indexes, as are those that differ only by rounding. Every other key is odd, and
-- its rows are judged one by one.

-- One row a gateway, currency, payout, pair of days and residue; or, with no residue, one row a key
-- that turns out to be odd. Keys already known to be odd, which include all that crowd, are left
-- out. Posts still in the journal (part 0) will get other row ids, so they stay out of the sums.
-- A null as_of says that no row is later, which spares reading their times.
CREATE MACRO pair_sums(movements, lines, odd, as_of) AS TABLE
WITH line AS (
    SELECT *, getvariable('gateway_of_part')[part] AS gateway_no
    FROM query_table(lines) ANTI JOIN query_table(odd) USING (key)
    WHERE as_of IS NULL OR last_at <= as_of
),

movement AS (
    SELECT *, (as_of IS NULL OR last_at <= as_of) AND part <> 0 AS is_whole
    FROM query_table(movements) ANTI JOIN query_table(odd) USING (key)
    WHERE plain AND (as_of IS NULL OR coalesce(cleared_earlier, last_at) <= as_of)
)

SELECT
    CASE WHEN movement.key_check = line.key_check AND is_whole AND line.plain
        AND movement.gateway_no = line.gateway_no
        AND (movement.day < getvariable('start')) = (line.day < getvariable('start'))
    THEN CASE
        WHEN movement.currency_no <> line.currency_no THEN CASE
            WHEN movement.currency_no = original_currency_no AND movement.gross = original_amount
                THEN 0
        END
        WHEN movement.gross = amount THEN 0
        WHEN original_currency_no <> line.currency_no AND line.day >= getvariable('start')
            AND is_rounding(movement.gross::HUGEINT - amount, 1) AND NOT getvariable('is_extract')
            THEN movement.gross - amount
    END END::TINYINT AS residue,
    CASE WHEN residue IS NULL THEN coalesce(line.key, movement.key) END AS odd_key,
    movement.gateway_no,
    movement.currency_no,
    line.currency_no AS line_currency_no,
    line.payout_id,
    movement.day AS booked_on,
    line.day,
    count(*) AS pairs,
    sum(movement.gross)::BIGINT AS gross,
    sum(movement.fee)::BIGINT AS fee,
    sum(line.amount)::BIGINT AS line_gross,
    sum(line.fee)::BIGINT AS line_fee,
    sum(abs(line.amount))::UBIGINT AS volume
FROM line FULL JOIN movement ON way_of(line.key, amount) = way_of(movement.key, gross)
GROUP BY ALL;

-- The keys with two rows in one direction, or in two currencies. Each part's index is sorted
-- already, so only the rows of several parts need merging.
CREATE MACRO crowded_keys(source, amount, is_sorted) AS TABLE
WITH keyed AS NOT MATERIALIZED (
    SELECT key, amount < 0 AS is_out, currency_no FROM query_table(source)
)

SELECT key
FROM (
    SELECT *, lag(COLUMNS(*)) OVER () AS 'last_\0' FROM keyed WHERE is_sorted
    UNION ALL
    SELECT *, lag(COLUMNS(*)) OVER (ORDER BY key, is_out) FROM keyed WHERE NOT is_sorted
)
WHERE key = last_key AND (is_out = last_is_out OR currency_no <> last_currency_no);

-- A family of refunds is checked apart, so its ties leave its pairs plain.
CREATE TABLE tied_keys AS
SELECT DISTINCT unnest([node, other]) AS key FROM scoped_edges WHERE tie <> 'family';

CREATE TABLE odd_keys AS FROM tied_keys UNION FROM forced_keys;

CREATE TABLE pair_totals (
    residue TINYINT, odd_key UBIGINT, gateway_no UTINYINT, currency_no UTINYINT,
    line_currency_no UTINYINT, payout_id VARCHAR, booked_on DATE, day DATE, pairs BIGINT,
    gross BIGINT, fee BIGINT, line_gross BIGINT, line_fee BIGINT, volume UBIGINT
);

-- Adds sums up, each with its sign.
CREATE MACRO netted(source) AS TABLE
SELECT
    residue, odd_key, gateway_no, currency_no, line_currency_no, payout_id, booked_on, day,
    sum(sign * COLUMNS('^(pairs|gross|fee|line_gross|line_fee)$'))::BIGINT,
    sum(sign * volume::HUGEINT)::UBIGINT AS volume
FROM query_table(source)
WHERE odd_key IS NULL
GROUP BY ALL
HAVING sum(sign * pairs) <> 0;
