-- Which reference has a leg that quotes no id? Its journal's one id, and not the journal's number,
-- which would part a fee from its payment. One row a leg.
SELECT * REPLACE (
    coalesce(
        quoted_ref,
        CASE
            WHEN min(quoted_ref) OVER whole = max(quoted_ref) OVER whole
                THEN min(quoted_ref) OVER whole
        END,
        external_ref
    ) AS external_ref
)
FROM cells
WINDOW whole AS (
    PARTITION BY transaction_id, CASE WHEN transaction_id = ledger_entry_id THEN source_row END
)
