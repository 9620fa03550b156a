-- The one value that a group has, if it has just one.
CREATE MACRO sole(field) AS CASE WHEN min(field) = max(field) THEN min(field) END;

-- The stable name of a case. Those of items are many, so they do without JSON, which is slow.
CREATE MACRO name_from(text) AS 'brk_' || md5(text)[:16];
CREATE MACRO name_of(parts) AS name_from(to_json(parts)::VARCHAR);
CREATE MACRO alone_name(gateway, side, id, ref, currency, is_summary) AS name_from(
    concat(strlen(id), side[1], currency, if(is_summary, '+', '-'), id, gateway, ' ', ref)
);
CREATE MACRO group_name(gateway, rule, key, currency, gross) AS name_from(
    concat(if(rule = 'sums', currency, rule), if(gross > 0, '+', '-'), key, ' ', gateway)
);

-- A line is read in its original currency when the ledger has its reference only in that currency.
CREATE MACRO is_read_in_original(booked_in, currency, original_currency, original_amount) AS (
    booked_in = original_currency AND booked_in <> currency AND original_amount IS NOT NULL
) IS TRUE;

-- Money in and money out under one reference pair apart. This joins them so, on one number.
CREATE MACRO way_of(key, amount) AS xor(key, (amount < 0)::UBIGINT);

-- A converted line may be off by one minor unit.
CREATE MACRO is_rounding(difference, converted_lines) AS abs(difference) <= converted_lines;

-- What does a difference between the two sides amount to? `unbooked_fee` is the lines' fee if the
-- ledger has no fee leg. The tolerance is in millionths of a percent.
CREATE MACRO difference_bucket(
    difference, line_gross, unbooked_fee, converted_lines, all_converted, is_summary, tolerance
) AS CASE
    WHEN (all_converted OR is_summary) AND is_rounding(difference, converted_lines)
        THEN 'fx_rounding'
    WHEN difference = -unbooked_fee THEN 'fee_netted'
    WHEN (all_converted OR (is_summary AND converted_lines > 0))
        AND abs(difference) * 100000000 <= tolerance * abs(line_gross) THEN 'fx_rate'
    WHEN all_converted THEN 'fx_difference'
    ELSE 'amount_mismatch'
END;

-- What only one side has is overdue once as_of is past its due day and the other side's feed
-- reaches that day. Where only the feed is behind it is stale, and before then it has no timing.
CREATE MACRO timing_of(side, due, ledger_reach, gateway_reach) AS CASE
    WHEN getvariable('today') > due
        THEN if(if(side = 'ledger', gateway_reach, ledger_reach) >= due, 'overdue', 'stale')
END;
CREATE MACRO one_sided_rule(timing) AS if(timing = 'stale', 'stale', 'alone');
CREATE MACRO one_sided_bucket(side, timing) AS CASE
    WHEN timing = 'overdue' THEN if(side = 'ledger', 'missing_in_gateway', 'missing_in_ledger')
    ELSE 'in_transit'
END;

-- An outcome, with each side's figures in columns of their own.
CREATE MACRO sides_of(source, remark) AS TABLE
SELECT
    break_id, gateway, ref, bucket, rule, "at", day, due, lines, remark AS detail,
    CASE WHEN is_summary THEN 'summary' ELSE kind END AS kind,
    CASE side WHEN 'ledger' THEN currency END AS ledger_currency,
    CASE side WHEN 'ledger' THEN gross END AS ledger_amount,
    CASE side WHEN 'ledger' THEN id END AS transaction_id,
    CASE side WHEN 'gateway' THEN currency END AS line_currency,
    CASE side WHEN 'gateway' THEN gross END AS gateway_amount,
    CASE side WHEN 'gateway' THEN id END AS line_id,
    CASE side WHEN 'gateway' THEN payout_id END AS payout_id
FROM query_table(source);

-- A currency mismatch is told in the ledger's currency.
CREATE MACRO as_cases(sides) AS TABLE
SELECT
    break_id, gateway, ref AS external_ref, bucket,
    coalesce(ledger_currency, line_currency) AS currency,
    coalesce(ledger_amount, 0) - if(rule = 'currencies', 0, coalesce(gateway_amount, 0))
        AS difference,
    ledger_amount, gateway_amount, "at" AS occurred_at, due,
    bucket NOT IN ('in_transit', 'fx_rounding', 'fx_rate') AS is_break,
    CASE WHEN rule = 'stale' THEN if(ledger_amount IS NULL, 'ledger', 'gateway') END AS waits_on,
    transaction_id, line_id, payout_id, kind, detail,
    concat_ws(' ', ledger_amount, '/', gateway_amount, day, transaction_id, line_id, lines) AS state
FROM query_table(sides);

-- Is a case as it was? Its `state` has its amounts, but not their currencies.
CREATE MACRO is_unchanged(was, present) AS
    was.state = present.state AND (was.currency <> present.currency) IS NOT TRUE
    AND (was.gateway_currency <> present.detail) IS NOT TRUE;

-- One row a currency mismatch, side and currency.
CREATE MACRO amounts_by_currency(source) AS TABLE
SELECT break_id, side, currency, sum(gross)::BIGINT AS amount
FROM query_table(source)
WHERE rule = 'currencies'
GROUP BY ALL;

-- The outcomes that share a break_id, as one case.
CREATE MACRO cases_of(source) AS TABLE
WITH gathered AS (
    SELECT
        break_id, gateway, ref, bucket, rule, max(due) AS due,
        min(COLUMNS('^(at|day|kind|detail|.*_currency|(transaction|line|payout)_id)$')),
        sum(COLUMNS('^(lines|.*_amount)$'))::BIGINT
    FROM sides_of(source, CASE WHEN rule = 'currencies' AND side = 'gateway' THEN currency END)
    GROUP BY break_id, gateway, ref, bucket, rule
),

-- Currencies are never added up: a side that has several gives the amount of its first.
first_currencies AS (
    SELECT
        break_id, arg_min(amount, currency) FILTER (side = 'ledger') AS booked,
        arg_min(amount, currency) FILTER (side = 'gateway') AS reported
    FROM amounts_by_currency(source)
    GROUP BY break_id
)

SELECT told.* REPLACE (
    coalesce(booked, difference) AS difference, coalesce(booked, ledger_amount) AS ledger_amount,
    coalesce(reported, gateway_amount) AS gateway_amount
)
FROM as_cases(gathered) AS told
LEFT JOIN first_currencies USING (break_id);
