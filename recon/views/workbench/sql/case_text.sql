-- Give each case the text by which it can be found: what its row and its page show, in lower case.
CREATE OR REPLACE TABLE worded_cases AS
WITH booked AS MATERIALIZED (
    SELECT transaction_id, string_agg(
        concat_ws(' ', ledger_entry_id, transaction_id, account, money(amount, currency), memo), ' '
    ) AS text
    FROM case_entries
    GROUP BY transaction_id
),

reported AS MATERIALIZED (
    SELECT row_id, external_ref, original_ref, concat_ws(
        ' ', settlement_line_id, external_ref, original_ref, payout_id, money(amount, currency),
        other_refs, description
    ) AS text
    FROM case_lines
),

deposited AS MATERIALIZED (
    SELECT row_id, bank_line_id, concat_ws(' ', bank_line_id, reference, description) AS text
    FROM stored_bank
),

-- A page also shows the other rows under the case's reference, such as a payout's entry. One that
-- a great many rows share tells no case from another.
under_refs AS (
    SELECT ref AS external_ref, string_agg(text, ' ') AS text
    FROM (
        SELECT ref, text
        FROM (
            SELECT external_ref AS ref, transaction_id FROM case_entries
            UNION
            SELECT original_ref, transaction_id FROM case_entries JOIN reported USING (external_ref)
        )
        JOIN booked USING (transaction_id)
        UNION ALL
        SELECT unnest([external_ref, original_ref]), text FROM reported
        UNION ALL
        SELECT payout_id, text FROM banked_lines JOIN deposited USING (row_id)
    )
    GROUP BY ref
    HAVING count(*) <= 2 * getvariable('most_rows')
),

own_rows AS (
    SELECT break_id, string_agg(text, ' ') AS text
    FROM (
        SELECT break_id, text FROM outcomes JOIN booked ON transaction_id = id
        WHERE is_open AND side = 'ledger'
        UNION ALL
        SELECT break_id, text FROM outcomes JOIN reported USING (row_id)
        WHERE is_open AND side = 'gateway'
        UNION ALL
        SELECT break_id, text FROM cases JOIN deposited ON line_id = bank_line_id
    )
    GROUP BY break_id
)

SELECT worded_cases.*, lower(concat_ws(
    ' ', break_id, external_ref, transaction_id, line_id, payout_id, bucket, label, gateway, detail,
    money(difference, currency), strftime(day_of(occurred_at), '%-d %b %Y'), explanation,
    own_rows.text, under_refs.text
)) AS text
FROM worded_cases
JOIN bucket_labels USING (bucket)
LEFT JOIN own_rows USING (break_id)
LEFT JOIN under_refs USING (external_ref);
