-- What became of each item? One row an item.
--
-- `booked_fee` is the ledger's fee, placed where the fee check looks for it: with the payout of the
-- movement's line, or else of its reference. Where a group's fees agree they are spread like its
-- lines', which may lie in several payouts. Text is kept only where someone may need it.
WITH judged AS NOT MATERIALIZED (FROM gross_items JOIN verdicts USING (no)),

groups AS (
    SELECT
        together,
        count(*) FILTER (side = 'gateway') > 0 AS has_line,
        coalesce(
            sum(fee) FILTER (side = 'ledger') = sum(fee) FILTER (side = 'gateway')
            AND min(own_currency) = max(own_currency),
            false
        ) AS fees_agree,
        min(payout_id) AS payout_id,
        min(day) FILTER (side = 'gateway') AS line_day,
        min(day) FILTER (side = 'ledger') AS booked_on,
        arg_min(row_id, CASE WHEN side = 'ledger' THEN id || chr(0) || coalesce(filed_ref, '') END)
            AS ledger_row,
        sum(CASE WHEN side = 'ledger' THEN gross ELSE -gross END) AS difference,
        bool_or(is_current) AS is_current,
        bool_or(by_amount) AS by_amount
    FROM judged
    WHERE rule NOT IN ('one_sided', 'stale', 'fee') OR is_summary
    GROUP BY together
),

by_reference AS (
    SELECT gateway, ref, payout_id AS home_payout, day AS home_day
    FROM gross_items
    WHERE side = 'gateway'
        AND ref IN (SELECT ref FROM gross_items WHERE side = 'ledger' AND fee <> 0)
    QUALIFY row_number() OVER (
        PARTITION BY gateway, ref ORDER BY gross <> 0, "at", payout_id, id
    ) = 1
),

fees_by_day AS (
    SELECT DISTINCT gateway, ref
    FROM gross_items
    WHERE is_summary AND side = 'ledger' AND fee <> 0 AND regexp_full_match(ref, '\d{4}-\d\d-\d\d')
),

placed AS (
    SELECT
        item.*,
        groups.* EXCLUDE (together, payout_id, is_current, by_amount),
        CASE
            WHEN coalesce(groups.is_current, item.is_current) THEN bucket
            WHEN known.is_case IS NOT TRUE THEN bucket
            ELSE 'before_start'
        END AS final_bucket,
        final_bucket = bucket AND known.is_case AS is_named,
        final_bucket = bucket AND known.is_open AS is_open,
        final_bucket <> 'matched' OR is_summary OR kind = 'payout' OR currency <> own_currency
            OR groups.by_amount AS keeps_text,
        CASE WHEN groups.by_amount AND rule = 'equal' THEN 'amount' ELSE rule END AS final_rule,
        CASE
            WHEN side = 'gateway' THEN item.payout_id
            WHEN has_line THEN groups.payout_id
            ELSE home_payout
        END AS fee_payout,
        CASE WHEN side = 'gateway' THEN item.day WHEN has_line THEN line_day ELSE home_day END
            AS fee_day,
        is_summary AND fees_by_day.ref IS NOT NULL AS fees_by_day
    FROM judged AS item
    LEFT JOIN known_buckets AS known USING (bucket)
    LEFT JOIN groups USING (together)
    LEFT JOIN by_reference USING (gateway, ref)
    LEFT JOIN fees_by_day USING (gateway, ref)
)

SELECT
    side, row_id, gateway, kind,
    final_bucket AS bucket,
    final_rule AS rule,
    is_open,
    CASE
        WHEN NOT is_named THEN NULL
        WHEN rule IN ('sums', 'currencies')
            THEN group_name(gateway, rule, ref, currency, way)
        WHEN rule IN ('summary', 'account') THEN name_of([gateway, rule, ref, currency])
        ELSE item_name(gateway, side, event_id, ref, currency, is_summary)
    END AS break_id,
    CASE WHEN keeps_text THEN ref END AS ref,
    CASE WHEN keeps_text THEN id END AS id,
    currency,
    gross,
    own_currency,
    own_gross,
    fee,
    CASE
        WHEN fees_agree THEN CASE WHEN side = 'gateway' THEN fee ELSE 0 END
        WHEN side = 'ledger' THEN fee ELSE 0
    END::BIGINT AS booked_fee,
    fee_payout AS payout_id,
    fee_day,
    fees_by_day,
    CASE
        WHEN side = 'gateway' THEN 0
        WHEN final_bucket = 'fx_rounding' AND row_id = ledger_row THEN difference + rounding
        ELSE coalesce(rounding, 0)
    END::BIGINT AS residue,
    coalesce(lines, 0)::BIGINT AS lines,
    coalesce(is_opening, false) AS is_opening,
    is_summary,
    "at",
    day,
    due,
    CASE WHEN side = 'gateway' THEN booked_on END AS booked_on,
    CASE WHEN side = 'gateway' THEN ledger_row END AS ledger_row
FROM placed
