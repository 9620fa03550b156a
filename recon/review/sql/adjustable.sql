-- Which cases have a mechanical remedy, and which entries does it depend on?

-- Another ledger may have booked a case's last adjustment again, under a new id. One row a leg of
-- such a copy. In the other buckets, the usual remedy takes a copy back.
CREATE OR REPLACE TABLE copies AS
SELECT break_id, row_id
FROM (SELECT *, 'brk_' || split_part(adjustment_id, '_', 2) AS break_id FROM adjustment_entries)
SEMI JOIN (FROM cases WHERE bucket IN ('amount_mismatch', 'missing_in_gateway')) USING (break_id)
WHERE occurred_at <= getvariable('as_of')
QUALIFY rank() OVER (
    PARTITION BY break_id ORDER BY length(adjustment_id) DESC, adjustment_id DESC
) = 1
    AND rank() OVER (PARTITION BY adjustment_id ORDER BY occurred_at, transaction_id) > 1;

CREATE OR REPLACE TABLE adjustable AS
-- Fees that follow from another break are mended with it, unless that is their other end.
FROM cases
WHERE bucket IN ('fee_netted', 'duplicate_entry')
    OR (bucket = 'fee_mismatch' AND (follows IS NULL OR follows IN (
        SELECT break_id FROM cases WHERE bucket = 'fee_mismatch'
        UNION ALL
        SELECT break_id FROM decided
    )))
    OR (bucket = 'fx_difference' AND could_be_a_rate(difference, gateway_amount))
    OR break_id IN (SELECT break_id FROM copies)
UNION ALL BY NAME
FROM explained_cases;

-- One row a case: the movement that its adjustment corrects, which is its largest.
CREATE OR REPLACE TABLE anchors AS
SELECT break_id, row_id, id AS transaction_id, ref, currency, is_summary, "at", kind
FROM (FROM outcomes WHERE is_open UNION ALL FROM explained_items)
SEMI JOIN adjustable USING (break_id)
WHERE side = 'ledger' AND row_id IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY break_id ORDER BY abs(gross) DESC, id) = 1;

-- The cases' own rows are in memory. Which others are needed?
CREATE OR REPLACE TABLE anchor_rows AS
FROM (SELECT row_id FROM anchors UNION SELECT row_id FROM copies)
ANTI JOIN case_entries USING (row_id);
