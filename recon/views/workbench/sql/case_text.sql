-- Give each case the text by which it can be found: its own words and its rows', in lower case.
CREATE OR REPLACE TABLE worded_cases AS
WITH row_texts AS (
    SELECT break_id, concat_ws(' ', ledger_entry_id, transaction_id, memo) AS text
    FROM outcomes JOIN case_entries ON transaction_id = id
    WHERE is_open AND side = 'ledger'
    UNION ALL
    SELECT break_id, concat_ws(
        ' ', settlement_line_id, external_ref, original_ref, line.payout_id, other_refs, description
    )
    FROM outcomes JOIN case_lines AS line USING (row_id)
    WHERE is_open AND side = 'gateway'
)

SELECT * REPLACE (lower(concat_ws(
    ' ', break_id, external_ref, transaction_id, line_id, payout_id, bucket, detail, explanation,
    text
)) AS text)
FROM worded_cases
LEFT JOIN (SELECT break_id, string_agg(text, ' ') AS text FROM row_texts GROUP BY break_id)
    USING (break_id);
