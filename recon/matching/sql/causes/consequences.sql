-- Which breaks follow from another? One row each, with the first cause of its chain.
--
-- A break follows from an earlier one in rank if it is a trace of that one's fault. Where only an
-- amount ties the two, a fault accounts for one break of a kind in each currency.
WITH RECURSIVE
causes AS (
    SELECT gateway, trace, place, amount, day, currency, min(rank) AS rank
    FROM traces JOIN ranked_breaks USING (break_id)
    GROUP BY ALL
),

links AS (
    SELECT own.rank, cause.rank AS cause, trace
    FROM (FROM symptoms JOIN ranked_breaks USING (break_id)) AS own
    JOIN gateways ON gateway = name
    JOIN causes AS cause USING (gateway, trace, place, amount)
    WHERE cause.rank < own.rank AND (abs(own.day - cause.day) > days) IS NOT TRUE
        -- Days that are near and off by opposite amounts are for a person to match.
        AND (
            trace <> 'journal' OR own.currency <> cause.currency
            OR abs(own.day - cause.day) > max_lag_days
        )
    QUALIFY trace IN ('payout', 'transfer', 'moved fees', 'payout fees', 'event', 'conversion')
        OR trace = 'hold' OR dense_rank() OVER (
            PARTITION BY cause.rank, trace, own.currency, own.bucket ORDER BY own.rank
        ) = 1
    UNION ALL
    -- A payout that lists no lines is short once the balance runs out, by as much as is lacking.
    SELECT gap.rank, cause.rank, 'balance'
    FROM (FROM ranked_breaks WHERE is_gap AND detail = 'unlisted') AS gap
    JOIN (
        SELECT gateway, currency, payout_id, sum(gap) OVER (
            PARTITION BY gateway, currency ORDER BY paid_at, payout_id
        ) AS in_all
        FROM gateway_payouts
    ) USING (gateway, currency, payout_id)
    JOIN (
        SELECT gateway, effects.currency, day, rank, least(gross, gross - fee) AS net
        FROM effects JOIN ranked_breaks USING (break_id, gateway)
        -- One that has accounted for a payout already cannot do so again.
        ANTI JOIN (FROM gateway_payouts WHERE status = 'open_item') USING (break_id)
        WHERE net < 0 AND gateway IN (SELECT gateway FROM ranked_breaks WHERE detail = 'unlisted')
        UNION ALL
        SELECT gateway, currency, day, rank, -abs(gateway_amount)
        FROM ranked_breaks WHERE bucket = 'misdated'
    ) AS cause USING (gateway, currency)
    WHERE cause.rank < gap.rank AND cause.day <= gap.day AND net <= in_all
),

direct AS (
    SELECT rank, min(cause) AS cause, bool_or(trace = 'misfiled fees') AS is_misfiled
    FROM links GROUP BY rank
),

chains AS (
    FROM direct WHERE cause NOT IN (SELECT rank FROM direct)
    UNION ALL
    SELECT direct.rank, chains.cause, false FROM direct JOIN chains ON direct.cause = chains.rank
)

SELECT own.break_id, root.break_id AS follows, if(is_misfiled, own.external_ref, NULL) AS fee_group
FROM chains
JOIN ranked_breaks AS own USING (rank)
JOIN ranked_breaks AS root ON root.rank = cause
