-- What entry clears each case? `remedies` has one row a leg, and `chosen_adjustments` adds ids and
-- dates.

CREATE OR REPLACE VIEW anchor_entries AS FROM case_entries UNION ALL FROM other_entries;

-- The legs behind a movement, net of corrections. Where those make other movements too, only the
-- legs under its own reference and currency.
CREATE OR REPLACE TABLE anchor_legs AS
WITH RECURSIVE
links AS (
    SELECT DISTINCT transaction_id, corrected(corrects, memo) AS corrects FROM anchor_entries
),

-- The row of a folded movement may be a correction's, so open ones are told by their id.
movements AS (
    SELECT row_id, transaction_id, coalesce(id, transaction_id) AS owner, gross
    FROM anchor_entries JOIN outcomes USING (row_id)
    WHERE side = 'ledger'
),

chains AS (
    SELECT break_id, anchors.transaction_id
    FROM anchors JOIN adjustable USING (break_id)
    WHERE bucket IN ('fee_netted', 'duplicate_entry')
    UNION
    SELECT break_id, links.transaction_id
    FROM chains JOIN links ON corrects = chains.transaction_id
    -- A correction that is a movement of its own, such as a refund, has not folded.
    WHERE links.transaction_id NOT IN (SELECT owner FROM movements)
),

shared AS (
    SELECT break_id
    FROM chains JOIN movements USING (transaction_id)
    WHERE gross <> 0
    GROUP BY ALL
    HAVING count(*) > 1
),

legs AS (
    SELECT break_id, entry.account, entry.amount, entry.currency, entry.external_ref
    FROM chains
    JOIN anchor_entries AS entry USING (transaction_id)
    JOIN anchors USING (break_id)
    WHERE entry.occurred_at <= getvariable('as_of')
    QUALIFY break_id NOT IN (FROM shared) OR (entry.currency = anchors.currency AND (
        entry.external_ref = anchors.ref OR bool_and(entry.external_ref = anchors.ref) FILTER (
            entry.account IN (SELECT account FROM gateway_accounts)
        ) OVER (PARTITION BY break_id, entry.transaction_id)
    ))
    UNION ALL
    SELECT break_id, account, amount, currency, external_ref
    FROM copies JOIN anchor_entries USING (row_id)
)

SELECT break_id, account, sum(legs.amount)::BIGINT AS amount, currency, external_ref
FROM legs
GROUP BY break_id, account, currency, external_ref
HAVING sum(legs.amount) <> 0;

-- Has a netted fee been booked all the same, with its payout or from an invoice, or will it be?
-- Then the entry lacks only its gross amount, and a fee leg would book the fee twice.
CREATE OR REPLACE TABLE fees_elsewhere AS
WITH netted AS (
    SELECT break_id, gateway, currency, payout_id, difference, kind,
        sum(-difference) OVER (PARTITION BY gateway, currency, payout_id) AS fees_netted
    FROM adjustable
    WHERE bucket = 'fee_netted'
),

with_payouts AS (
    SELECT gateway, currency, ref AS payout_id, sum(fee) AS booked
    FROM outcomes
    WHERE side = 'ledger' AND (kind = 'payout' OR bucket = 'fee') AND bucket <> 'duplicate_entry'
        AND ref IN (SELECT payout_id FROM payout_facts)
    GROUP BY ALL
)

SELECT netted.break_id
FROM netted
JOIN gateway_accounts USING (gateway)
LEFT JOIN with_payouts USING (gateway, currency, payout_id)
LEFT JOIN payout_facts AS payout USING (gateway, currency, payout_id)
WHERE getvariable('is_extract') OR is_monthly OR (netted.kind <> 'payout' AND CASE
    WHEN booked IS NOT NULL THEN 2 * booked > 2 * payout.fees - fees_netted
    ELSE (
        SELECT 2 * sum(booked) > sum(fees)
        FROM with_payouts JOIN payout_facts USING (gateway, currency, payout_id)
        WHERE gateway = netted.gateway
    )
END);

CREATE OR REPLACE TABLE remedies AS
WITH heads AS (
    SELECT
        item.break_id, gateway, bucket, item.currency, difference,
        anchors.transaction_id AS corrects,
        coalesce(anchors.at, item.occurred_at) AS occurred_at,
        CASE
            WHEN bucket <> 'fee_mismatch' THEN if(is_summary, entry.external_ref, anchors.ref)
            WHEN detail <> 'opening' THEN item.external_ref
            ELSE (
                SELECT min(payout_id) FROM payout_facts
                WHERE gateway = item.gateway AND currency = item.currency AND status = 'opening'
            )
        END AS external_ref,
        own.account AS clearing, fee_account, fee_accounts
    FROM adjustable AS item
    JOIN gateway_accounts AS own USING (gateway)
    LEFT JOIN anchors USING (break_id)
    LEFT JOIN anchor_entries AS entry USING (row_id)
    WHERE anchors.row_id IS NOT NULL OR bucket = 'fee_mismatch'
),

-- The account that took the wrong amount. An extract of the clearing account does not show it.
-- `misfiled` is one that took just the fee, and is no fee account.
contras AS (
    SELECT break_id, arg_max(account, (abs(amount), account)) AS contra,
        min(account) FILTER (bucket = 'fee_netted' AND amount = -difference AND amount > 0)
            AS misfiled
    FROM anchor_legs JOIN heads USING (break_id, currency)
    WHERE account <> clearing AND account NOT IN fee_accounts
    GROUP BY break_id
),

two_legged AS (
    SELECT
        heads.*,
        CASE
            WHEN bucket = 'fee_mismatch' THEN [fee_account, clearing]
            WHEN bucket = 'fx_rounding' THEN [clearing, getvariable('rounding_account')]
            WHEN bucket IN ('fx_rate', 'fx_difference') THEN [clearing, getvariable('rate_account')]
            WHEN bucket <> 'fee_netted' OR break_id IN (FROM fees_elsewhere)
                OR (fee_account IS NULL AND misfiled IS NULL)
                THEN [clearing, coalesce(misfiled, contra, getvariable('revenue'))]
            ELSE [fee_account, coalesce(misfiled, contra, getvariable('revenue'))]
        END AS accounts
    FROM heads LEFT JOIN contras USING (break_id)
    WHERE bucket NOT IN ('duplicate_entry', 'amount_mismatch', 'missing_in_gateway')
        OR (getvariable('is_extract') AND contra IS NULL)
),

legs AS (
    SELECT
        break_id, unnest([1, 2]) AS leg, unnest(accounts) AS account,
        unnest([-difference, difference]) AS amount, currency, external_ref
    FROM two_legged
    UNION ALL
    SELECT
        break_id,
        row_number() OVER (
            PARTITION BY break_id ORDER BY account, amount, leg.currency, leg.external_ref
        ),
        account, -amount, leg.currency, leg.external_ref
    FROM anchor_legs AS leg
    JOIN heads USING (break_id)
    ANTI JOIN two_legged USING (break_id)
    QUALIFY difference = sum(amount) FILTER (
        leg.currency = heads.currency AND (account = clearing OR account IN fee_accounts)
    ) OVER (PARTITION BY break_id)
)

SELECT legs.*, gateway, bucket, corrects, occurred_at
FROM legs
JOIN heads USING (break_id)
-- A duplicate inside a journal whose other legs cannot be told apart has no mechanical remedy.
WHERE break_id NOT IN (
    SELECT break_id
    FROM legs
    GROUP BY break_id, currency
    HAVING sum(amount) <> 0 OR count(account) < count(*)
);

-- An id is the case's own, with a number that goes up only once the run has seen that adjustment,
-- or it has been undone. So the same cause always gives the same id, until it recurs.
CREATE OR REPLACE TABLE booked_adjustments AS
SELECT adjustment_id, max(occurred_at) <= getvariable('as_of') AS is_seen
FROM adjustment_entries
WHERE adjustment_id <> ''
GROUP BY adjustment_id;

CREATE OR REPLACE TABLE asked_adjustments (id VARCHAR);

CREATE OR REPLACE VIEW named_adjustments AS
WITH posted AS (
    SELECT unnest(transactions) AS adjustment_id,
        coalesce(target, decision) IN (SELECT target FROM logged WHERE action = 'undo') AS is_undone
    FROM logged
    WHERE action <> 'undo'
),

spent AS (
    SELECT 'brk_' || split_part(adjustment_id, '_', 2) AS break_id,
        max(split_part(adjustment_id, '_', 3)::BIGINT) AS spent
    FROM (
        SELECT adjustment_id FROM booked_adjustments WHERE is_seen
        UNION ALL
        SELECT adjustment_id FROM posted WHERE is_undone AND starts_with(adjustment_id, 'adj_')
    )
    GROUP BY ALL
),

named AS (
    SELECT *, 'adj_' || substr(break_id, 5) || '_' || (coalesce(spent, 0) + 1) AS adjustment_id
    FROM remedies LEFT JOIN spent USING (break_id)
    WHERE (getvariable('every_adjustment') OR break_id IN (
        SELECT 'brk_' || split_part(id, '_', 2) FROM asked_adjustments
    )) AND break_id NOT IN (SELECT break_id FROM decided WHERE outcome <> 'adjusted')
)

SELECT
    adjustment_id, break_id, bucket, gateway,
    CASE
        WHEN adjustment_id IN (
            SELECT adjustment_id FROM booked_adjustments UNION ALL SELECT adjustment_id FROM posted
        ) THEN 'booked'
        WHEN break_id IN (
            SELECT break_id FROM decision_cases SEMI JOIN pending_decisions USING (decision)
        )
            THEN 'pending'
        ELSE 'proposed'
    END AS status,
    adjustment_id || ':' || leg AS ledger_entry_id, account, amount, currency, external_ref,
    CASE
        WHEN day_of(occurred_at) < getvariable('first_open_day')::DATE
            THEN midnight_of(getvariable('first_open_day')::DATE)
        ELSE occurred_at
    END AS occurred_at,
    corrects,
    concat_ws(
        ' ', 'recon-corrects:' || url_encode(corrects), 'recon-adjustment:' || adjustment_id, bucket
    ) AS memo,
    leg
FROM named;

-- Those that were asked for, by their own ids or their cases'.
CREATE OR REPLACE VIEW chosen_adjustments AS
SELECT * EXCLUDE (leg)
FROM named_adjustments
WHERE getvariable('every_adjustment')
    OR break_id IN (FROM asked_adjustments) OR adjustment_id IN (FROM asked_adjustments)
ORDER BY occurred_at, adjustment_id, leg;
