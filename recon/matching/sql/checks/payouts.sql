-- A gap that is exactly one open item's is reported on that item only. One row a payout whose gap
-- is.
CREATE TABLE explained_gaps AS
WITH gaps AS (FROM payout_gaps WHERE gap <> 0),

-- An item that has lines in the payout: all of it is too much, or it is off by the difference.
-- A line in no payout belongs to the first one after it that lists none and has such a gap.
by_member AS (
    SELECT gateway, currency, payout_id, min(break_id) AS break_id
    FROM (
        SELECT gaps.gateway, gaps.currency, gaps.payout_id, break_id
        FROM (
            SELECT
                break_id, gateway, own_currency AS currency, payout_id,
                min(day) FILTER (side = 'gateway') AS day,
                sum(if(side = 'gateway', own_gross, -own_gross))
                    - unnest([
                        sum(if(side = 'gateway', fee, -fee)),
                        if(bool_or(side = 'ledger'), 0, NULL)
                    ]) AS gap
            FROM open_items
            WHERE (gateway, coalesce(payout_id, '')) IN (
                SELECT (gateway, unnest([payout_id, if(lines = 0, '', payout_id)])) FROM gaps
            )
            GROUP BY break_id, gateway, own_currency, payout_id
            HAVING bool_or(side = 'gateway')
        ) AS item
        JOIN gaps USING (gateway, currency, gap)
        WHERE coalesce(item.payout_id = gaps.payout_id, gaps.lines = 0 AND item.day <= gaps.day)
        QUALIFY item.payout_id IS NOT NULL
            OR row_number() OVER (PARTITION BY break_id ORDER BY paid_at, gaps.payout_id) = 1
    )
    GROUP BY ALL
),

-- A movement whose line is missing. Its fee is its own, or else the excess that the ledger booked
-- with the payout or for the month.
wanted AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY gateway, currency, amount ORDER BY day, payout_id) AS turn
    FROM (
        SELECT gateway, currency, payout_id, day, amount, min(fee_group) AS fee_group
        FROM (
            SELECT gateway, currency, payout_id, day, -gap AS amount, NULL AS fee_group FROM gaps
            UNION ALL
            SELECT gaps.gateway, gaps.currency, payout_id, day, unnest(differences) - gap, name
            FROM gaps
            JOIN fee_groups USING (gateway, currency)
            WHERE difference <> 0 AND name IN (
                payout_id, strftime(coalesce(first_day, day), '%Y-%m'), strftime(last_day, '%Y-%m')
            )
        )
        ANTI JOIN by_member USING (gateway, currency, payout_id)
        GROUP BY ALL
    )
),

offered AS (
    SELECT
        *, row_number() OVER (PARTITION BY gateway, currency, amount ORDER BY day, break_id) AS turn
    FROM (
        SELECT gateway, currency, break_id, day, (gross - fee)::HUGEINT AS amount
        FROM open_items
        WHERE side = 'ledger' AND bucket IN ('missing_in_gateway', 'in_transit')
    )
    SEMI JOIN wanted USING (gateway, currency, amount)
)

SELECT *, NULL::VARCHAR AS fee_group FROM by_member
UNION ALL
SELECT gateway, currency, payout_id, min(break_id), arg_min_null(fee_group, break_id)
FROM wanted JOIN offered USING (gateway, currency, amount, turn)
WHERE offered.day <= wanted.day
GROUP BY ALL;

-- One row a payout and currency, with what the gateway's own lines prove about it.
CREATE TABLE gateway_payouts AS
SELECT
    payout.*,
    CASE
        WHEN day IS NULL THEN 'pending'
        WHEN day < getvariable('start') THEN 'before_start'
        WHEN explained_gaps.break_id IS NOT NULL THEN 'open_item'
        WHEN gap <> 0 THEN 'mismatch'
        WHEN implied THEN 'implied'
        WHEN from_opening THEN 'opening'
        WHEN lines = 0 THEN 'covered'
        ELSE 'proven'
    END AS status,
    CASE
        WHEN status = 'mismatch' THEN name_of([gateway, 'payout', payout_id, currency])
        ELSE explained_gaps.break_id
    END AS break_id,
    own.ledger_status,
    coalesce(own.amount, -own_gross) AS amount,
    -- Where its lines and the ledger agree against its own line, what they say that it paid.
    CASE WHEN ledger_status = 'amount_mismatch' AND own.break_id = explained_gaps.break_id
        THEN own.amount + gap
    END AS agreed_amount
FROM payout_gaps AS payout
LEFT JOIN explained_gaps USING (gateway, currency, payout_id)
LEFT JOIN (
    -- A payout's line given twice is one payout.
    SELECT
        gateway, own_currency AS currency, payout_id,
        if(count(home_day) > 0, 'matched_by_hand', arg_min(bucket, (bucket <> 'matched', bucket)))
            AS ledger_status,
        min(break_id) AS break_id,
        -sum(own_gross) FILTER (bucket <> 'duplicate_line')::HUGEINT AS amount
    FROM new_outcomes
    LEFT JOIN by_hand USING (break_id)
    WHERE side = 'gateway' AND kind = 'payout'
    GROUP BY ALL
) AS own USING (gateway, currency, payout_id);

INSERT INTO raised_cases BY NAME
SELECT
    break_id, gateway, payout_id AS external_ref, 'payout_mismatch' AS bucket, currency,
    gap AS difference, gross - fees AS ledger_amount, amount AS gateway_amount,
    paid_at AS occurred_at, payout_id, CASE WHEN lines = 0 THEN 'unlisted' END AS detail,
    concat_ws(' ', gap, amount) AS state
FROM gateway_payouts
WHERE status = 'mismatch';
