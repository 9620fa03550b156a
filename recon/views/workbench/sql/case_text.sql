-- What can each case be found by? One row a case, a ledger leg or a line, in lower case.
CREATE OR REPLACE TABLE case_text AS
SELECT break_id, lower(concat_ws(
    ' ', break_id, external_ref, transaction_id, line_id, payout_id, bucket, detail, explanation
)) AS text
FROM worded_cases
UNION ALL
SELECT break_id, lower(concat_ws(' ', ledger_entry_id, transaction_id, external_ref, memo))
FROM own_entries JOIN near_entries USING (row_id)
UNION ALL
SELECT break_id, lower(concat_ws(
    ' ', settlement_line_id, external_ref, original_ref, payout_id, other_refs, description
))
FROM own_lines JOIN near_lines USING (row_id);
