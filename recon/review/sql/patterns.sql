-- Which breaks share a cause? A break takes the first of these causes that it shares with enough
-- others. `pattern_members` has one row an open break, and `patterns` one row a cause.
CREATE OR REPLACE TABLE causes AS
WITH broken AS MATERIALIZED (FROM cases WHERE is_break),

-- A burst is a run of breaks ten times denser than an even spread over a month, or over all of
-- them.
spaced AS (
    SELECT
        *,
        count(*) OVER whole AS total,
        epoch(occurred_at) - lag(epoch(occurred_at)) OVER (whole ORDER BY occurred_at, break_id)
            AS gap,
        greatest(
            max(epoch(occurred_at)) OVER whole - min(epoch(occurred_at)) OVER whole, 30 * 86400
        ) AS span
    FROM broken
    WHERE bucket IN ('missing_in_ledger', 'missing_in_gateway', 'duplicate_entry', 'duplicate_line')
    WINDOW whole AS (PARTITION BY gateway, bucket)
),

bursts AS (
    SELECT
        *,
        max(CASE WHEN gap IS NULL OR gap > least(span / total / 10, 6 * 3600) THEN occurred_at END)
            OVER (PARTITION BY gateway, bucket ORDER BY occurred_at, break_id) AS began
    FROM spaced
),

differing AS (
    SELECT *, ledger_amount::HUGEINT AS ours, gateway_amount::HUGEINT AS theirs
    FROM broken
    WHERE bucket IN ('amount_mismatch', 'fx_difference', 'bank_mismatch') AND gateway_amount <> 0
),

candidates(break_id, gateway, priority, kind, cause, fewest) AS (
    SELECT break_id, gateway, 1, 'scale', CASE
        WHEN theirs = ours * factor
            THEN format('all {} amounts are {} times the ledger''s', currency, factor)
        ELSE format('all {} amounts in the ledger are {} times the gateway''s', currency, factor)
    END, 2
    FROM differing, unnest([10, 100, 1000]) AS factors(factor)
    WHERE bucket <> 'bank_mismatch' AND (theirs = ours * factor OR ours = theirs * factor)
    UNION ALL
    SELECT break_id, gateway, 1, 'fee', 'every difference equals the fee', 2
    FROM broken
    WHERE bucket = 'fee_netted'
    UNION ALL
    SELECT break_id, gateway, 1, 'fee_not_booked', 'the ledger booked no fees at all', 2
    FROM broken WHERE bucket = 'fee_mismatch' AND ledger_amount = 0
    UNION ALL
    SELECT
        break_id, gateway, 1, 'currency',
        format('all booked in {} and paid in {}', currency, detail), 2
    FROM broken WHERE bucket = 'currency_mismatch'
    UNION ALL
    SELECT break_id, gateway, 1, 'sign', 'the ledger has each amount with the opposite sign', 4
    FROM broken
    WHERE bucket IN ('missing_in_ledger', 'missing_in_gateway') AND external_ref IS NOT NULL
    QUALIFY count(DISTINCT bucket) OVER (
        PARTITION BY gateway, external_ref, currency, difference
    ) = 2
    UNION ALL
    SELECT break_id, gateway, 2, 'burst', bucket || epoch_us(began), 2 + length(total::VARCHAR)
    FROM bursts
    UNION ALL
    SELECT break_id, gateway, 3, 'same_difference', format(
        'the {} is {} {} each time',
        CASE bucket WHEN 'bank_mismatch' THEN 'payout' ELSE 'ledger' END,
        money(abs(difference), currency), CASE WHEN difference > 0 THEN 'higher' ELSE 'lower' END
    ), 3
    FROM broken WHERE bucket IN ('amount_mismatch', 'bank_mismatch', 'fee_mismatch')
    UNION ALL
    SELECT break_id, gateway, 4, 'same_ratio', format(
        'the {} is {}.{}% {} each time',
        CASE bucket WHEN 'bank_mismatch' THEN 'deposit' ELSE 'ledger' END,
        tenths // 10, tenths % 10, CASE WHEN abs(ours) > abs(theirs) THEN 'higher' ELSE 'lower' END
    ), 3
    FROM (
        SELECT *, (abs(ours - theirs) * 2000 + abs(theirs)) // (2 * abs(theirs)) AS tenths
        FROM differing
    )
    WHERE tenths > 0
    UNION ALL
    SELECT break_id, gateway, 5, 'no_reference', 'none has a reference', 3
    FROM broken WHERE external_ref IS NULL
    UNION ALL
    SELECT break_id, gateway, 6, 'same_kind', kind, 3
    FROM broken WHERE bucket = 'missing_in_ledger' AND kind NOT IN ('charge', 'summary')
),

-- Among thousands of mismatches a few agree by chance, so those causes need a twentieth of them.
shared AS (
    FROM candidates
    QUALIFY count(*) OVER (PARTITION BY gateway, kind, cause) >= greatest(
        fewest,
        CASE WHEN priority IN (3, 4) THEN count(*) OVER (PARTITION BY gateway, kind) // 20 END
    )
)

SELECT
    'pat_' || left(md5(to_json([gateway, kind, cause])::VARCHAR), 16) AS pattern_id, break_id, kind,
    cause
FROM shared
QUALIFY row_number() OVER (PARTITION BY break_id ORDER BY priority, cause) = 1;

CREATE OR REPLACE VIEW pattern_members AS
SELECT pattern_id, break_id FROM causes ANTI JOIN decided USING (break_id)
QUALIFY count(*) OVER (PARTITION BY pattern_id) > 1;

CREATE OR REPLACE VIEW patterns AS
WITH grouped AS (
    SELECT
        pattern_id, causes.kind, cause, gateway, count(*) AS breaks, sole(bucket) AS bucket,
        sole(currency) AS currency, sum(difference) AS difference, sole(cases.kind) AS item_kind,
        timezone(getvariable('timezone'), min(occurred_at)) AS first_at,
        timezone(getvariable('timezone'), max(occurred_at)) AS last_at
    FROM pattern_members JOIN causes USING (pattern_id, break_id) JOIN cases USING (break_id)
    GROUP BY pattern_id, causes.kind, cause, gateway
),

worded AS (
    SELECT
        *,
        CASE WHEN coalesce(item_kind, 'summary') = 'summary' THEN 'lines' ELSE item_kind || 's' END
            AS lines,
        CASE bucket
            WHEN 'missing_in_ledger' THEN lines || ' missing from the ledger'
            WHEN 'missing_in_gateway' THEN 'entries missing from the gateway'
            WHEN 'duplicate_entry' THEN 'entries booked twice'
            WHEN 'duplicate_line' THEN lines || ' reported twice'
            WHEN 'bank_mismatch' THEN 'deposits that differ from their payouts'
            WHEN 'fee_mismatch' THEN 'fee totals that differ'
            ELSE 'breaks'
        END AS what
    FROM grouped
)

SELECT
    pattern_id, kind,
    format('{:,} {}', breaks, what) || CASE
        WHEN kind = 'same_kind' THEN ''
        WHEN kind <> 'burst' THEN ': ' || cause
        WHEN first_at::DATE <> last_at::DATE
            THEN strftime(first_at, ', all between %-d %B %H:%M')
                || strftime(last_at, ' and %-d %B %H:%M')
        WHEN first_at = last_at THEN strftime(first_at, ', all on %-d %B')
        ELSE strftime(first_at, ', all on %-d %B between %H:%M') || strftime(last_at, ' and %H:%M')
    END AS title,
    breaks, gateway, bucket, currency,
    CASE WHEN currency IS NOT NULL THEN try_cast(difference AS BIGINT) END AS difference
FROM worded;
