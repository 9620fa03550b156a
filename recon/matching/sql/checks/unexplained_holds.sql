-- Which holds and releases does the `held` row not explain? One row a line, with its part of that.
--
-- The ledger may book a reserve or leave it out. So what it has left out must lie between zero and
-- what the gateway holds. A hold from before the start date may have been booked elsewhere.
-- A hold and its release that share a reference are judged apart, so that no other hides them.
WITH halves AS (
    FROM (FROM unpaired_holds QUALIFY count(*) OVER (PARTITION BY gateway, currency, ref) = 1)
    SEMI JOIN (
        SELECT gateway, currency, ref
        FROM reported_lines
        WHERE kind = 'hold'
        GROUP BY ALL
        HAVING count(*) = 2 AND sum(gross) = 0
    ) USING (gateway, currency, ref)
    WHERE NOT is_earlier
),

others AS (FROM unpaired_holds ANTI JOIN halves USING (gateway, currency, id)),

sums AS (
    SELECT
        gateway, currency,
        coalesce(sum(held) FILTER (is_overdue AND NOT is_earlier), 0) AS unbooked,
        greatest(sum(held) FILTER (is_earlier), 0) AS earlier,
        coalesce(sum(held) FILTER (NOT is_opening), 0) AS listed
    FROM others
    GROUP BY ALL
),

gaps AS (
    SELECT
        gateway, currency, coalesce(-total, 0) - listed AS booked,
        least(unbooked + earlier, 0) + greatest(least(unbooked, -booked), 0) AS gap
    FROM sums
    LEFT JOIN (
        SELECT feed AS gateway, currency, sum(gross)::HUGEINT AS total
        FROM line_totals
        WHERE kind = 'hold'
        GROUP BY ALL
    ) USING (gateway, currency)
),

lines AS (
    SELECT
        *,
        count(*) FILTER (sign(held) <> sign(gap)) OVER (PARTITION BY gateway, currency, abs(held))
            AS opposites,
        sum(held) OVER (PARTITION BY gateway, currency, ref) = 0 AS cancels
    FROM others JOIN gaps USING (gateway, currency)
    WHERE gap <> 0 AND is_overdue
),

-- The likeliest lines take the blame: those that no other undoes, and then the newest.
suspects AS (
    SELECT *, row_number() OVER (
        PARTITION BY gateway, currency, held ORDER BY cancels DESC, "at", id
    ) <= opposites AS is_undone
    FROM lines
    WHERE sign(held) = sign(gap) AND NOT is_earlier
),

shares AS (
    SELECT *, least(abs(held), abs(gap) + abs(held) - sum(abs(held)) OVER (
        PARTITION BY gateway, currency ORDER BY is_undone, held <> gap, "at" DESC, id
        ROWS UNBOUNDED PRECEDING
    )) AS share
    FROM suspects
),

blamed AS (
    SELECT
        -- If the ledger has booked that much, the whole release is missing, whatever else is held.
        * REPLACE (if(gap < 0 AND booked >= -held, held, sign(gap) * share) AS held),
        gap > 0 OR booked > 0 AS is_half
    FROM shares
    WHERE share > 0
    UNION ALL BY NAME
    SELECT *, true AS is_half FROM halves WHERE is_overdue
)

SELECT
    name_of([gateway, 'hold', id, currency]) AS break_id, 'hold_mismatch' AS bucket,
    'held' AS taken_from, gateway, 'gateway' AS side, id, ref, currency, (-held)::BIGINT AS gross,
    "at", due,
    CASE WHEN is_half THEN if(held > 0, 'hold_left_out', 'release_left_out') END AS detail
FROM blamed
