-- Which value would hide a transfer if it were passed over? At most one row: the first such value.
SELECT row_number, fault.field, fault.value, fault.remedy
FROM (
    SELECT
        row_number,
        CASE
            WHEN regexp_full_match("transaction", getvariable('proof')) IS NOT TRUE
                THEN ('transaction', "transaction", 'the full transaction id')
            WHEN regexp_full_match(token, getvariable('address')) IS NOT TRUE
                THEN ('token', token, 'the address of the token''s contract or mint')
            WHEN regexp_full_match(payer, getvariable('address')) IS NOT TRUE
                THEN ('payer', payer, 'the full address of the sending wallet')
            WHEN regexp_full_match(pay_to, getvariable('address')) IS NOT TRUE
                THEN ('pay_to', pay_to, 'the full address of the receiving wallet')
            WHEN regexp_full_match(amount_atomic, '0|[1-9][0-9]{0,77}') IS NOT TRUE
                THEN ('amount_atomic', amount_atomic, 'a whole number of atomic units')
            WHEN seconds IS NULL
                THEN ('block_time', block_time, 'Unix seconds, or like 2026-09-30T12:00:00Z')
            WHEN NOT regexp_full_match("authorization", getvariable('proof'))
                THEN ('authorization', "authorization", 'the EIP-3009 nonce or buyer''s signature')
        END::STRUCT(field VARCHAR, value VARCHAR, remedy VARCHAR) AS fault
    FROM export_rows
)
WHERE fault IS NOT NULL
ORDER BY row_number
LIMIT 1;
