-- Which bank lines belong to which payout? One row a bank line that does.
--
-- By the payout's id or bank reference as whole tokens in the text; else by amount, currency and
-- window, when that is unique both ways. A line that names several payouts is left to a person.
WITH names AS (
    SELECT
        *, list_reduce(tokens, lambda a, b: CASE WHEN length(b) >= length(a) THEN b ELSE a END)
            AS token
    FROM (
        SELECT *, tokens_of(name) AS tokens
        FROM (SELECT *, unnest([payout_id, bank_ref]) AS name FROM expected_deposits)
        WHERE length(name) >= 4
    )
    WHERE len(tokens) > 0
),

texts AS (
    SELECT *, unnest(list_distinct(tokens)) AS token
    FROM (
        SELECT no, currency, amount, account, booked_on,
            tokens_of(concat_ws(' ', reference, description)) AS tokens
        FROM bank_lines
    )
),

mentions AS (
    SELECT DISTINCT
        names.no AS payout_no, texts.no AS bank_no, abs(texts.amount) = abs(names.amount) AS fits
    FROM names
    JOIN texts USING (token, currency)
    WHERE contains(phrase_of(texts.tokens), phrase_of(names.tokens))
        AND coalesce(names.lot = texts.account, names.lot IS NULL)
        AND texts.booked_on >= names.first_day - 7
        -- A small debit is the bank's charge, which is no business of the gateway's.
        AND (sign(texts.amount) = sign(names.amount) OR abs(texts.amount) > abs(names.amount) // 2)
        -- A short number could be anything: an invoice, a year.
        AND (fits OR NOT regexp_full_match(name, '[\d\W]{0,7}'))
),

named AS (
    SELECT payout_no, bank_no
    FROM mentions
    QUALIFY count(*) OVER (PARTITION BY bank_no) = 1
),

-- A failed payout whose return the bank does not name takes only what the others leave.
unnamed AS (
    SELECT * REPLACE (unnest([amount, agreed_amount]) AS amount),
        return_due IS NULL OR no IN (SELECT payout_no FROM named) AS is_expected
    FROM expected_deposits AS payout
    WHERE NOT EXISTS (
        FROM named JOIN bank_lines AS line ON bank_no = line.no
        WHERE payout_no = payout.no AND sign(line.amount) = sign(payout.amount)
    )
),

offers AS (
    SELECT no, account AS lot, currency, amount, booked_on AS day
    FROM bank_lines
    WHERE no NOT IN (SELECT bank_no FROM mentions)
),

wants AS (FROM unnamed WHERE is_expected),
paired AS MATERIALIZED (FROM unique_pairs(wants, offers)),
failed AS (FROM unnamed WHERE NOT is_expected),
spare AS (
    FROM offers ANTI JOIN wants
        ON wants.currency = offers.currency AND wants.amount = offers.amount
        AND day BETWEEN first_day AND last_day
)

SELECT payout_no, bank_no, 'reference' AS rule FROM named
UNION ALL
SELECT want_no, offer_no, 'amount' FROM (FROM paired UNION ALL FROM unique_pairs(failed, spare))
