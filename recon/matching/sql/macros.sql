-- The one value that a group has, if it has just one; and the stable name of a case.
CREATE MACRO sole(field) AS CASE WHEN min(field) = max(field) THEN min(field) END;
CREATE MACRO name_of(parts) AS 'brk_' || left(md5(to_json(parts)::VARCHAR), 16);

-- The items that share a break_id, as one case. A currency mismatch is told in the ledger's currency.
CREATE MACRO cases_of(source) AS TABLE
SELECT
    break_id,
    any_value(gateway) AS gateway,
    any_value(ref) AS external_ref,
    any_value(bucket) AS bucket,
    arg_max(currency, (side, currency)) AS currency,
    sum(gross) FILTER (side = 'ledger')::BIGINT AS ledger_amount,
    sum(gross) FILTER (side = 'gateway')::BIGINT AS gateway_amount,
    (coalesce(ledger_amount, 0) - CASE
        WHEN any_value(rule) = 'currencies' THEN 0 ELSE coalesce(gateway_amount, 0)
    END)::BIGINT AS difference,
    min("at") AS occurred_at,
    max(due) AS due,
    any_value(bucket) NOT IN ('in_transit', 'fx_rounding', 'fx_rate') AS is_break,
    CASE WHEN any_value(rule) = 'stale' THEN
        CASE any_value(side) WHEN 'ledger' THEN 'gateway' ELSE 'ledger' END
    END AS waits_on,
    min(id) FILTER (side = 'ledger') AS transaction_id,
    min(id) FILTER (side = 'gateway') AS line_id,
    min(payout_id) FILTER (side = 'gateway') AS payout_id,
    CASE WHEN any_value(is_summary) THEN 'summary' ELSE min(kind) END AS kind,
    CASE WHEN any_value(rule) = 'currencies' THEN min(currency) FILTER (side = 'gateway') END AS detail,
    concat_ws(
        ' ', ledger_amount, '/', gateway_amount, min(day), transaction_id, line_id, sum(lines)
    ) AS state
FROM query_table(source)
GROUP BY break_id;
