-- Which overdue bank lines seem to be a gateway's, although no payout matches them? One row each.
--
-- A line seems so if it is worded like a matched deposit, unless most lines worded so are none.
-- Money in also does if it names the gateway; money out may then be a purchase.
WITH worded AS (
    SELECT
        no, currency, amount, account, booked_on,
        tokens_of(concat_ws(' ', reference, description)) AS tokens,
        telling_words(tokens) AS words
    FROM bank_lines
),

free AS (FROM worded WHERE no NOT IN (SELECT bank_no FROM deposits)),

usual AS (
    SELECT gateway, words, count(*) AS matched
    FROM deposits
    JOIN worded AS line ON line.no = bank_no
    JOIN expected_deposits AS payout ON payout.no = payout_no
    WHERE len(words) > 0
    GROUP BY ALL
),

likely AS (
    SELECT no, gateway, 1 AS rank
    FROM free JOIN usual USING (words)
    QUALIFY count(*) OVER (PARTITION BY gateway, words) <= greatest(3, matched)
    UNION ALL
    SELECT no, name, 2
    FROM free, (SELECT name, telling_words(tokens_of(replace(name, '_', ' '))) AS own FROM gateways)
    WHERE amount > 0 AND len(own) > 0 AND list_has_all(words, own)
),

-- Money that has another explanation, or another break. One row an amount and its stretch of days.
known AS (
    SELECT currency, unnest([amount, -amount]) AS amount, first_day - 7 AS first_day,
        NULL::DATE AS last_day
    FROM bank_payouts
    WHERE (deposits IS NULL AND return_due IS NULL) OR status = 'returned_payout'
    UNION ALL
    SELECT currency, unnest([amount, -amount]), first_day, return_due + 7
    FROM bank_payouts
    WHERE return_due IS NOT NULL
    UNION ALL
    SELECT currency, gross - fees, last_day, NULL FROM gateway_payouts WHERE day IS NULL
    UNION ALL
    -- A transfer that is no payout, such as a top-up, or one that only the ledger has.
    SELECT currency, -gross, earliest, due
    FROM gross_items JOIN verdicts USING (no)
    WHERE side = 'ledger' AND kind = 'payout' AND together NOT IN (
        SELECT together FROM gross_items JOIN verdicts USING (no)
        WHERE side = 'gateway' AND kind = 'payout'
    ) AND bucket <> 'reversed'
    UNION ALL
    SELECT currency, unnest([-debits, -credits, fee - gross])::HUGEINT, earliest, due
    FROM line_totals JOIN calendar ON gateway = feed AND calendar.day = line_totals.day
    WHERE kind = 'adjustment'
),

-- A deposit may join payouts or be short by a charge. Then their breaks tell it, with a suggestion.
accounted AS (
    SELECT no
    FROM free JOIN known USING (currency, amount)
    WHERE booked_on BETWEEN first_day AND coalesce(last_day, booked_on)
    UNION
    SELECT line.no
    FROM (FROM likely JOIN free USING (no)) AS line
    JOIN bank_payouts AS payout USING (gateway, currency)
    WHERE status IN ('missing_in_bank', 'deposit_in_transit')
        AND line.booked_on BETWEEN first_day - 7 AND last_day + 7
    UNION
    -- A small debit that names a payout is the bank's charge.
    SELECT no
    FROM (SELECT no, unnest(tokens) AS token FROM free WHERE amount < 0)
    WHERE token IN (SELECT upper(payout_id) FROM bank_payouts WHERE deposits > 0 AND amount > 0)
)

SELECT no, gateway, due
FROM likely
ANTI JOIN accounted USING (no)
JOIN free USING (no)
SEMI JOIN balances USING (gateway, currency)
JOIN gateways ON gateway = name
JOIN feeds USING (gateway)
JOIN (SELECT *, day AS booked_on FROM calendar) USING (gateway, booked_on)
WHERE coalesce(statement_account = account, statement_account IS NULL)
    AND getvariable('today') > due AND gateway_reach >= due
    -- An earlier deposit may be of a payout from before the gateway's first line.
    AND earliest >= greatest(
        getvariable('start'), (SELECT min(day) FROM line_totals WHERE feed = name)
    )
QUALIFY row_number() OVER (PARTITION BY no ORDER BY rank, gateway) = 1
