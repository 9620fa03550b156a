-- Which traces of another break's fault might each break be? One row a break and trace, with the
-- most days that may lie between the two.
WITH gaps AS (FROM ranked_breaks WHERE is_gap),
fees AS (FROM ranked_breaks WHERE bucket = 'fee_mismatch'),

symptoms(break_id, trace, place, amount, days) AS (
    SELECT
        break_id, 'gap', unnest([currency || payout_id, currency]), difference, unnest([NULL, 35])
    FROM gaps
    UNION ALL
    SELECT break_id, 'payout', payout_id, abs(difference), NULL
    FROM ranked_breaks
    WHERE bucket IN ('missing_payout', 'missing_in_bank', 'bank_mismatch', 'returned_payout')
        OR (bucket = 'missing_in_ledger' AND kind = 'payout')
    UNION ALL
    SELECT break_id, 'transfer', '', abs(difference), if(bucket = 'unexplained_deposit', NULL, 14)
    FROM ranked_breaks
    WHERE bucket IN ('unexplained_deposit', 'returned_payout') OR detail = 'failed'
    UNION ALL
    SELECT
        break_id, 'fees', unnest([currency || external_ref, currency]), difference,
        unnest([NULL, 35])
    FROM fees
    UNION ALL
    SELECT break_id, 'moved fees', currency, abs(difference), NULL FROM fees
    UNION ALL
    SELECT break_id, 'missing line', currency, gaps.difference - unnest(readings), 35
    FROM gaps JOIN fee_groups USING (gateway, currency)
    WHERE name IN (payout_id, strftime(day, '%Y-%m'), strftime(day - 28, '%Y-%m'))
    UNION ALL
    SELECT fees.break_id, 'missing line', currency, gaps.difference - fees.difference, 66
    FROM fees JOIN gaps USING (gateway, currency)
    WHERE abs(fees.day - gaps.day) <= 66
    UNION ALL
    SELECT break_id, 'misfiled fees', currency, difference, 14
    FROM fees
    WHERE ledger_amount = 0 OR (gateway, currency, -difference) IN (
        SELECT (feed, currency, sum(fee))
        FROM (SELECT *, kind = 'fee' AS is_fee_line, last_day(day) AS month FROM line_totals)
        GROUP BY feed, currency, is_fee_line, GROUPING SETS ((payout_id), (month), (day))
        HAVING is_fee_line OR grouping(day) = 1
    )
    UNION ALL
    SELECT break_id, 'whole fees', '', difference, NULL
    FROM fees WHERE 0 IN (ledger_amount, gateway_amount)
    UNION ALL
    SELECT break_id, 'any fees', '', difference, NULL FROM fees
    UNION ALL
    SELECT break_id, 'payout fees', currency, 0, 45
    FROM fees
    WHERE detail = 'month' AND gateway IN (
        SELECT gateway FROM fee_groups WHERE basis = 'month' AND with_payouts <> 0
    )
    UNION ALL
    SELECT break_id, 'event', external_ref, 0, NULL
    FROM ranked_breaks WHERE bucket = 'over_refund' OR kind = 'adjustment'
    UNION ALL
    SELECT break_id, 'dates', external_ref, 0, NULL
    FROM ranked_breaks WHERE bucket = 'misdated' AND kind = 'fee'
    UNION ALL
    SELECT break_id, 'conversion', unnest([day::VARCHAR, external_ref]), 0, NULL
    FROM ranked_breaks WHERE kind = 'conversion'
    UNION ALL
    SELECT break_id, 'hold', currency, unnest([0, abs(difference)]), NULL
    FROM ranked_breaks WHERE bucket = 'hold_mismatch'
    UNION ALL
    SELECT break_id, 'journal', '', unnest([difference, difference - held]), NULL
    FROM ranked_breaks JOIN effects USING (break_id)
    WHERE in_summary AND kind = 'summary'
    UNION ALL
    SELECT break_id, 'unbanked', '', difference, 7
    FROM ranked_breaks WHERE bucket = 'missing_in_ledger' AND kind = 'payout'
    UNION ALL
    SELECT break_id, 'journal fees', currency || external_ref, 0, NULL FROM fees
)

SELECT DISTINCT * FROM symptoms
