-- What a run shows, with people's decisions laid over it.

CREATE MACRO money(amount, currency) AS
    CASE WHEN amount < 0 THEN '-' ELSE '' END
    || format('{:,}', abs(amount) // (10 ** getvariable('exponents')[currency])::BIGINT)
    || CASE WHEN getvariable('exponents')[currency] = 0 THEN '' ELSE '.' || lpad(
        (abs(amount) % (10 ** getvariable('exponents')[currency])::BIGINT)::VARCHAR,
        getvariable('exponents')[currency], '0'
    ) END
    || ' ' || currency;

-- One row a gateway, currency and named part of ledger balance minus gateway balance.
CREATE VIEW bridge AS
SELECT gateway, currency, coalesce(outcome, name) AS row, sum(amount)::BIGINT AS amount
FROM bridge_parts LEFT JOIN decided USING (break_id)
GROUP BY ALL
HAVING sum(amount) <> 0 OR count(break_id) > 0;

-- The same for paid out minus received. A deposit matched by hand counts as received, in the
-- gateway of the first payout that its decision names.
CREATE VIEW bank_bridge AS
WITH by_hand AS (
    SELECT
        min(gateway) AS gateway, currency, outcome,
        sum(ledger_amount) FILTER (bucket = 'other_bank_line') AS received
    FROM cases JOIN decided USING (break_id)
    GROUP BY decision, part, currency, outcome
    HAVING received IS NOT NULL
)

SELECT
    gateway, currency, row, sum(paid_out)::BIGINT AS paid_out, sum(received)::BIGINT AS received,
    sum(paid_out - received)::BIGINT AS amount
FROM (
    SELECT gateway, currency, coalesce(outcome, bank_status) AS row, amount AS paid_out, received
    FROM payout_facts LEFT JOIN decided ON decided.break_id = bank_break_id
    WHERE bank_status IS NOT NULL
    UNION ALL
    SELECT gateway, currency, outcome, 0, received FROM by_hand
)
GROUP BY ALL;

CREATE VIEW payouts AS
SELECT payout.* REPLACE (
    CASE WHEN status = 'mismatch' THEN coalesce(own.outcome, status) ELSE status END AS status,
    coalesce(bank.outcome, bank_status) AS bank_status
)
FROM payout_facts AS payout
LEFT JOIN decided AS own ON own.break_id = payout.break_id
LEFT JOIN decided AS bank ON bank.break_id = payout.bank_break_id;

-- One row a gateway, currency and bucket.
CREATE VIEW buckets AS
SELECT
    gateway, currency, coalesce(outcome, bucket) AS bucket, sum(lines)::BIGINT AS lines,
    sum(gross)::BIGINT AS gross, sum(fees)::BIGINT AS fees, sum(volume) AS volume
FROM line_sums LEFT JOIN decided USING (break_id)
GROUP BY ALL;

-- Every case that nobody has settled: breaks, items in transit and unmatched bank lines.
CREATE VIEW open_cases AS FROM cases ANTI JOIN decided USING (break_id);

-- Ledger minus gateway, with one row a case and currency. Only a currency mismatch has several.
CREATE VIEW case_differences AS
SELECT break_id, currency, difference FROM cases WHERE bucket <> 'currency_mismatch'
UNION ALL
SELECT break_id, currency, if(side = 'ledger', amount, -amount) FROM amounts_by_currency(outcomes);

-- What a later run needs in order to say which breaks are new and which have cleared.
CREATE VIEW known_breaks AS
SELECT break_id, gateway, external_ref, bucket, currency, difference, occurred_at
FROM open_cases
WHERE is_break;
