-- What is looking for a counterpart? One row an item. Within a `lot`, side 0 (entries) faces side 1
-- (lines). The lot '' is the bank's, where payouts face bank lines.
CREATE OR REPLACE MACRO words_of(text) AS regexp_extract_all(
    regexp_replace(upper(text), '(^|\D)0+(\d)', '\1\2', 'g'), '[\pL\pN]+'
);

CREATE OR REPLACE TABLE pool AS
WITH one_sided_items AS (
    SELECT break_id, side, row_id
    FROM outcomes
    SEMI JOIN open_cases USING (break_id)
    WHERE bucket IN ('missing_in_gateway', 'missing_in_ledger', 'in_transit')
),

texts AS (
    SELECT break_id, concat_ws(' ', memo, transaction_id) AS text
    FROM one_sided_items JOIN case_entries USING (row_id) WHERE side = 'ledger'
    UNION ALL
    SELECT break_id, concat_ws(' ', description, other_refs, settlement_line_id)
    FROM one_sided_items JOIN case_lines USING (row_id) WHERE side = 'gateway'
),

items AS (
    SELECT
        break_id, gateway, gateway AS lot, (ledger_amount IS NULL)::INT AS side, bucket, currency,
        coalesce(ledger_amount, gateway_amount) AS amount,
        CASE WHEN NOT regexp_full_match(
            external_ref, '(?i)n/?a|none|null|unknown|tbd|0+|[^\pL\pN]+'
        )
            THEN external_ref END AS ref,
        text, occurred_at,
        coalesce(due, day_of(occurred_at) + 7) AS due, is_break
    FROM open_cases LEFT JOIN texts USING (break_id)
    WHERE bucket IN ('missing_in_gateway', 'missing_in_ledger', 'in_transit')
    UNION ALL
    -- A payout may wait a week for others to join it. A deposit that names one payout and brings
    -- more offers its surplus.
    SELECT
        break_id, gateway, '', (is_bank_line(bucket) OR bucket = 'bank_mismatch')::INT AS side,
        bucket,
        currency, CASE side WHEN 0 THEN difference ELSE -difference END,
        CASE WHEN bucket <> 'bank_mismatch' THEN external_ref END, detail, occurred_at,
        coalesce(due + 7, day_of(occurred_at)), is_break OR side = 1
    FROM open_cases
    WHERE bucket IN ('missing_in_bank', 'deposit_in_transit') OR is_bank_line(bucket)
        OR (bucket = 'bank_mismatch' AND difference < 0)
)

SELECT
    row_number() OVER (ORDER BY break_id)::INT AS no,
    * REPLACE (left(text, 400) AS text),
    day_of(occurred_at) AS day,
    nullif(regexp_replace(upper(left(ref, 100)), '[^\pL\pN]', '', 'g'), '') AS plain,
    translate(plain, 'OIL', '011') AS shape,
    -- Neighbours in a series differ by one character, so there a near miss proves little.
    regexp_full_match(plain, '\pL*\d+\pL{0,2}') OR contains(plain, '0000') AS is_numbered,
    -- A word or a date, such as "Stripe" or "2026-09-01", may stand on any number of items.
    regexp_full_match(ref, '[\pL ]{1,15}|\pL+([ ./-]\pL+)+|\d{1,4}[./-]\d\d?[./-]\d{1,4}')
        AS is_vague
FROM items
WINDOW lots AS (PARTITION BY lot, currency)
QUALIFY min(side) OVER lots <> max(side) OVER lots;

-- The `reach` items of the other side that lie before and after each one, in the order of `place`
-- within its `block`. So the candidates are a fixed number an item, however many share a price.
CREATE OR REPLACE MACRO neighbours(source, reach) AS TABLE
WITH queued AS MATERIALIZED (
    SELECT
        no, side, block,
        sum(side) OVER queue AS ones,
        row_number() OVER queue - ones AS zeros
    FROM query_table(source)
    WINDOW queue AS (PARTITION BY block ORDER BY place, no ROWS UNBOUNDED PRECEDING)
)

SELECT item.no, other.no AS other, item.side
FROM (
    SELECT
        no, side, block,
        CASE side WHEN 0 THEN ones ELSE zeros END + unnest(range(1 - reach, reach + 1)) AS turn
    FROM queued
) AS item
JOIN (
    SELECT no, 1 - side AS side, block, CASE side WHEN 0 THEN zeros ELSE ones END AS turn
    FROM queued
) AS other USING (block, side, turn);

-- The same as unordered pairs: `a` is of side 0 and `b` of side 1.
CREATE OR REPLACE MACRO near_pairs(source, reach) AS TABLE
SELECT DISTINCT
    CASE side WHEN 0 THEN no ELSE other END AS a, CASE side WHEN 0 THEN other ELSE no END AS b
FROM neighbours(source, reach);

-- The items that have an equal amount on the other side. One `block` a price.
CREATE OR REPLACE TABLE priced AS
SELECT *, min(no) OVER price AS block
FROM pool
WINDOW price AS (PARTITION BY lot, currency, amount)
QUALIFY min(side) OVER price <> max(side) OVER price;

-- Could a bank have kept this much of a payout? Up to 2%, or of a small one a fifth, up to 5000
-- units.
CREATE OR REPLACE MACRO is_charge(gap, amount) AS
    gap > 0 AND gap <= greatest(amount // 50, least(amount // 5, 5000));
