-- What did the ledger put on the bank account for each matched payout? One row a payout and
-- currency, and one more if it came back. An extract shows at most which account the money went to.
--
-- A journal may book more than one thing. So it is enough if the payout's amount, or its deposit's,
-- is that of the bank legs under its reference, or of any one bank leg; or if the journal's bank
-- legs come to all its payouts. A leg in another currency cannot be compared.
WITH matched AS (FROM gross_items JOIN verdicts USING (no) WHERE bucket = 'matched'),

lines AS (
    SELECT
        line.gateway, own_currency AS currency, together, kind <> 'payout' AS is_return,
        coalesce(failed.payout_id, line.payout_id) AS payout_id, -sum(own_gross) AS amount
    FROM (FROM matched WHERE side = 'gateway' AND is_current AND NOT is_summary) AS line
    LEFT JOIN failed_payouts AS failed USING (row_id)
    WHERE kind = 'payout' OR failed.payout_id IS NOT NULL
    GROUP BY ALL
),

entries AS (
    SELECT lines.*, entry.id, entry.filed_ref, entry.at
    FROM lines
    JOIN (FROM matched WHERE side = 'ledger' AND row_id IS NOT NULL) AS entry
        USING (gateway, together)
    WHERE NOT getvariable('is_extract')
        OR EXISTS (FROM filed_legs WHERE owner = entry.id AND role IN ('bank', 'other'))
),

bank_legs AS (SELECT *, owner AS id FROM filed_legs WHERE role = 'bank'),

whole_journals AS (
    SELECT id, currency
    FROM (SELECT id, currency, sum(amount) AS amount FROM entries GROUP BY ALL)
    SEMI JOIN (
        SELECT id, currency, sum(amount) AS amount
        FROM (SELECT DISTINCT row_id, id, currency, amount FROM bank_legs)
        GROUP BY ALL
    ) USING (id, currency, amount)
),

charges AS (
    SELECT owner AS transaction_id, gateway, currency, sum(amount) AS charged
    FROM filed_legs
    WHERE role = 'other' AND regexp_matches(account, '(?i)charge|fee|geb(ü|ue)hr|kosten|frais')
    GROUP BY ALL
),

sums AS (
    SELECT
        entry.gateway, entry.currency, payout_id, is_return, entry.amount,
        min(entry.id) AS transaction_id,
        min(entry.at) AS booked_at, count(leg.amount) > 0 AS uses_bank,
        coalesce(sum(leg.amount) FILTER (leg.currency = entry.currency), 0) AS banked,
        sum(leg.amount) FILTER (leg.ref IS NOT DISTINCT FROM filed_ref) AS own,
        list(leg.amount) AS amounts,
        -- One leg proves nothing once another entry may have taken it back.
        bool_or(leg.transaction_id <> leg.owner) OR count(DISTINCT entry.id) > 1 AS is_corrected,
        bool_or(leg.currency <> entry.currency OR whole_journals.id IS NOT NULL) AS is_excused
    FROM entries AS entry
    LEFT JOIN bank_legs AS leg ON leg.gateway = entry.gateway AND leg.id = entry.id
    LEFT JOIN whole_journals ON whole_journals.id = entry.id
        AND whole_journals.currency = entry.currency
    GROUP BY entry.gateway, entry.currency, payout_id, is_return, together, entry.amount
)

SELECT
    gateway, currency, payout_id, is_return, transaction_id, booked_at, uses_bank, banked,
    sums.amount,
    is_excused IS TRUE OR (uses_bank AND getvariable('is_extract')) OR list_has_any(
        [banked, own] || if(is_corrected, [], amounts), [sums.amount, nullif(received, 0)]
    ) OR (
        -- Its deposit may be short by a charge, and so not known yet, or not known as its own.
        banked <> 0 AND (bank.status = 'deposit_in_transit' OR EXISTS (
            FROM bank_lines AS line
            WHERE bank.status = 'missing_in_bank' AND line.currency = sums.currency
                AND line.amount = banked AND line.booked_on >= bank.first_day
        ))
    ) IS TRUE OR (
        -- With no statement to say what came, a small part on an account for charges is believed.
        coalesce(bank.status, 'no_statement') = 'no_statement' AND banked + charged = sums.amount
        AND charged BETWEEN 0 AND abs(sums.amount) // 4
    ) IS TRUE AS is_right
FROM sums
LEFT JOIN charges USING (transaction_id, gateway, currency)
LEFT JOIN (SELECT *, false AS is_return FROM bank_payouts) AS bank
    USING (gateway, currency, payout_id, is_return)
