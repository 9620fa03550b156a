-- What traces would each break's fault leave elsewhere? One row a break and trace: its kind, where
-- it would show, and its amount. `symptoms` has the same from the other end.
WITH items AS (
    SELECT
        effects.* EXCLUDE (payout_id), coalesce(effects.payout_id, own.payout_id) AS payout_id,
        bucket, kind, day, in_summary, difference,
        list_distinct([gross, gross - fee, gross - line_fee, gross + held, gross - fee + held])
            AS nets
    FROM effects JOIN ranked_breaks AS own USING (break_id, gateway)
),

fees AS (FROM ranked_breaks WHERE bucket = 'fee_mismatch'),

traces(break_id, trace, place, amount) AS (
    -- A row that is off throws its payout off, unless it has accounted for a payout already.
    SELECT break_id, 'gap', concat(currency, payout_id), unnest(nets)
    FROM items ANTI JOIN (FROM gateway_payouts WHERE status = 'open_item') USING (break_id)
    UNION ALL
    SELECT break_id, 'gap', currency, unnest(nets || [2 * gross])
    FROM items WHERE in_summary OR kind IN ('hold', 'conversion')
    UNION ALL
    -- What is off about a payout is off about its entry and its deposit.
    SELECT break_id, 'payout', payout_id, abs(unnest(nets)) FROM items
    UNION ALL
    SELECT break_id, 'payout', payout_id, abs(difference)
    FROM ranked_breaks WHERE bucket <> 'fee_mismatch'
    UNION ALL
    SELECT break_id, 'transfer', '', abs(unnest([difference, gateway_amount]))
    FROM ranked_breaks WHERE kind IN ('payout', 'adjustment') OR is_gap
    UNION ALL
    -- A row takes its fee with it.
    SELECT break_id, 'fees', concat(currency, place), unnest([-fee, -line_fee])
    FROM (SELECT *, unnest([payout_id, ref, strftime(day, '%Y-%m')]) AS place FROM items)
    UNION ALL
    SELECT break_id, 'moved fees', line.currency, abs(line.fee)
    FROM ranked_breaks AS own JOIN reported_lines AS line ON line.id = own.line_id
    WHERE bucket IN ('misdated', 'currency_mismatch') AND line.gateway = own.gateway
    UNION ALL
    SELECT break_id, 'fees', currency, difference FROM ranked_breaks WHERE is_gap
    UNION ALL
    -- An entry with no line, a gap and an excess of fees may be one line with its fee.
    SELECT break_id, 'missing line', currency, gross
    FROM items ANTI JOIN (FROM gateway_payouts WHERE status = 'open_item') USING (break_id)
    WHERE fee = line_fee OR in_summary
    UNION ALL
    SELECT break_id, 'misfiled fees', currency, difference
    FROM items WHERE bucket = 'missing_in_gateway'
    UNION ALL
    -- Fees in the wrong month or currency are too much in one place and too little in another.
    SELECT break_id, 'whole fees', '', -difference FROM fees
    UNION ALL
    SELECT break_id, 'any fees', '', -difference
    FROM fees WHERE 0 IN (ledger_amount, gateway_amount)
    UNION ALL
    -- Fees that are booked with payouts, but compared by month, are off while a payout is.
    SELECT break_id, 'payout fees', unnest([currency, detail]), 0
    FROM ranked_breaks WHERE kind = 'payout' OR is_gap
    UNION ALL
    -- Rows of one event.
    SELECT break_id, 'event', ref, 0
    FROM items
    WHERE NOT in_summary AND bucket NOT IN ('duplicate_entry', 'fee_netted', 'fx_difference')
    UNION ALL
    SELECT break_id, 'dates', external_ref, 0 FROM ranked_breaks WHERE bucket = 'misdated'
    UNION ALL
    SELECT break_id, 'conversion', unnest([day::VARCHAR, external_ref]), 0
    FROM ranked_breaks WHERE kind = 'conversion'
    UNION ALL
    SELECT break_id, 'hold', currency, 0
    FROM items WHERE held <> 0 OR (kind = 'hold' AND bucket <> 'hold_mismatch')
    UNION ALL
    SELECT break_id, 'hold', currency, abs(gross)
    FROM items WHERE bucket = 'missing_in_gateway' OR in_summary
    UNION ALL
    -- A summary journal in the wrong place; one that holds a payout; and one with its fees.
    SELECT break_id, unnest(['journal', 'unbanked']), '', -difference FROM items WHERE in_summary
    UNION ALL
    SELECT break_id, 'journal fees', currency || unnest([ref, payout_id]), 0
    FROM items
    WHERE kind = 'summary' AND (fee <> line_fee OR bucket = 'missing_in_ledger')
    UNION ALL
    SELECT break_id, 'fees', currency || ref, difference FROM items WHERE kind = 'summary'
)

SELECT DISTINCT * FROM traces WHERE place IS NOT NULL AND amount IS NOT NULL
