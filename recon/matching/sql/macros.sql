-- The one value that a group has, if it has just one; and the stable name of a case.
CREATE MACRO sole(field) AS CASE WHEN min(field) = max(field) THEN min(field) END;
CREATE MACRO name_of(parts) AS 'brk_' || left(md5(to_json(parts)::VARCHAR), 16);

CREATE MACRO alone_name(gateway, side, id, ref, currency, is_summary) AS
    name_of([gateway, side, id, ref, currency, is_summary::VARCHAR]);
CREATE MACRO sums_name(gateway, key, currency, gross) AS
    name_of([gateway, 'sums', key::VARCHAR, currency, sign(gross)::VARCHAR]);

-- A converted line may be off by one minor unit.
CREATE MACRO is_rounding(difference, converted_lines) AS abs(difference) <= converted_lines;

-- Most open items are a case by themselves, and need no grouping.
CREATE MACRO stands_alone(rule, is_summary) AS rule IN ('alone', 'stale') AND NOT is_summary;

-- The items that share a break_id, as one case.
-- A currency mismatch is told in the ledger's currency.
CREATE MACRO cases_of(source) AS TABLE
WITH items AS NOT MATERIALIZED (
    SELECT
        break_id, gateway, ref, bucket, rule, "at", day, due, lines,
        CASE WHEN is_summary THEN 'summary' ELSE kind END AS kind,
        CASE side WHEN 'ledger' THEN currency END AS ledger_currency,
        CASE side WHEN 'ledger' THEN gross END AS ledger_amount,
        CASE side WHEN 'ledger' THEN id END AS transaction_id,
        CASE side WHEN 'gateway' THEN currency END AS line_currency,
        CASE side WHEN 'gateway' THEN gross END AS gateway_amount,
        CASE side WHEN 'gateway' THEN id END AS line_id,
        CASE side WHEN 'gateway' THEN payout_id END AS payout_id,
        stands_alone(rule, is_summary) AS is_alone
    FROM query_table(source)
),

gathered AS (
    SELECT * EXCLUDE (is_alone) FROM items WHERE is_alone
    UNION ALL
    SELECT
        break_id, any_value(gateway), any_value(ref), any_value(bucket), any_value(rule), min("at"),
        min(day), max(due), sum(lines)::BIGINT, min(kind), min(ledger_currency),
        sum(ledger_amount)::BIGINT, min(transaction_id), min(line_currency),
        sum(gateway_amount)::BIGINT, min(line_id), min(payout_id)
    FROM items
    WHERE NOT is_alone
    GROUP BY break_id
)

SELECT
    break_id, gateway, ref AS external_ref, bucket,
    coalesce(ledger_currency, line_currency) AS currency,
    coalesce(ledger_amount, 0) - if(rule = 'currencies', 0, coalesce(gateway_amount, 0)) AS difference,
    ledger_amount, gateway_amount, "at" AS occurred_at, due,
    bucket NOT IN ('in_transit', 'fx_rounding', 'fx_rate') AS is_break,
    CASE WHEN rule = 'stale' THEN if(ledger_amount IS NULL, 'ledger', 'gateway') END AS waits_on,
    transaction_id, line_id, payout_id, kind,
    CASE WHEN rule = 'currencies' THEN line_currency END AS detail,
    concat_ws(' ', ledger_amount, '/', gateway_amount, day, transaction_id, line_id, lines) AS state
FROM gathered;
