-- What do a line's versions come to, and do they contradict each other? One row an id.
-- "adjustment" is what a terser export calls a kind that another names, so it counts as a blank.
CREATE OR REPLACE MACRO combined(source) AS TABLE
SELECT
    id,
    differs(amount) OR differs(fee) OR differs(currency) OR differs(original_amount)
        OR differs(original_currency) OR differs(external_ref) OR differs(payout_id)
        OR differs(original_ref) OR differs(bank_ref) OR differs(nullif(kind, 'adjustment'))
        OR times_differ(reported_at) AS conflict,
    id AS settlement_line_id,
    newest(external_ref, held) AS external_ref,
    CASE
        WHEN getvariable('supersede') THEN newest(kind, held)
        ELSE coalesce(max(nullif(kind, 'adjustment')), 'adjustment')
    END AS kind,
    newest(amount, held) AS amount,
    newest(currency, held) AS currency,
    finest(reported_at, held) AS reported_at,
    newest(payout_id, held) AS payout_id,
    newest(fee, held) AS fee,
    newest(original_amount, held) AS original_amount,
    newest(original_currency, held) AS original_currency,
    newest(original_ref, held) AS original_ref,
    fullest(other_refs, held) AS other_refs,
    fullest(description, held) AS description,
    fullest(source_kind, held) AS source_kind,
    CASE WHEN getvariable('supersede') THEN newest(arrives_on, held) ELSE max(arrives_on) END
        AS arrives_on,
    newest(bank_ref, held) AS bank_ref
FROM query_table(source)
GROUP BY id;
