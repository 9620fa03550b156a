-- Each case in one sentence, with what to do about it. The sentences are in model/buckets.toml,
-- which names these values and traits.
CREATE MACRO worded(source) AS TABLE
WITH mismatched AS (
    SELECT
        break_id,
        string_agg(words, ' and ' ORDER BY currency) FILTER (side = 'ledger') AS booked,
        string_agg(words, ' and ' ORDER BY currency) FILTER (side = 'gateway') AS reported
    FROM (
        SELECT *, money(amount, currency) AS words
        FROM (
            FROM amounts_by_currency(outcomes)
            UNION ALL
            SELECT break_id, side, currency, sum(gross)::BIGINT FROM unexplained GROUP BY ALL
        )
    )
    GROUP BY break_id
),

following AS (
    SELECT follows AS break_id, ' It also accounts for ' || string_agg(
        concat(
            '`', bucket, '`', ' under ' || external_ref, ' (', money(difference, currency), ')'
        ),
        ' and ' ORDER BY bucket, external_ref, currency, difference
    ) || '.' AS also
    FROM cases WHERE follows IS NOT NULL GROUP BY follows
),

described AS (
    SELECT
        *,
        day_of(occurred_at) AS day,
        CASE bucket WHEN 'currency_mismatch' THEN detail ELSE currency END AS gateway_currency,
        coalesce(booked, money(ledger_amount, currency)) AS ours,
        coalesce(reported, money(gateway_amount, currency)) AS theirs,
        MAP {
            'ledger': ours,
            'gateway': theirs,
            'amount': coalesce(ours, theirs),
            'gap': money(abs(difference), currency),
            'ref': external_ref,
            'under_ref': coalesce('under ' || external_ref, 'with no reference'),
            'a_line': CASE kind
                WHEN 'summary' THEN 'lines'
                WHEN 'adjustment' THEN 'an adjustment'
                ELSE 'a ' || coalesce(kind, 'line')
            END,
            'side': if(ledger_amount IS NULL, 'gateway', 'ledger'),
            'fees': CASE detail
                WHEN 'payout' THEN 'payout ' || external_ref
                WHEN 'opening' THEN 'the payouts of the opening balance'
                ELSE external_ref
            END,
            'day': day::VARCHAR,
            'due': due::VARCHAR,
            'feed': waits_on,
            'detail': detail,
            'booked_on': split_part(detail, '/', 1),
            'reported_on': split_part(detail, '/', 2)
        } AS words,
        [
            kind,
            detail,
            if(detail IS NOT NULL, 'with_fees', NULL),
            if(waits_on IS NOT NULL, 'stale', NULL),
            if(due >= getvariable('today'), 'not_due', NULL),
            if(ledger_amount = -gateway_amount, 'opposite', NULL),
            if(ledger_amount = 0, 'unbooked', NULL),
            if(ours IS NULL, 'not_in_ledger', NULL),
            if(theirs IS NULL, 'not_at_gateway', NULL),
            if(could_be_a_rate(difference, gateway_amount), 'rate', NULL),
            if(
                ledger_amount::HUGEINT * 100 = gateway_amount
                OR ledger_amount = gateway_amount::HUGEINT * 100, 'hundredfold', NULL
            )
        ] AS traits
    FROM query_table(source) LEFT JOIN mismatched USING (break_id)
)

SELECT
    break_id, gateway, external_ref, bucket, currency, difference, occurred_at,
    getvariable('today') - day AS age_days,
    concat(sentence(explanations, traits, words), also) AS explanation,
    sentence(remedies, traits, words) AS remedy,
    ledger_amount, gateway_amount, due, transaction_id, line_id, payout_id, kind, gateway_currency,
    is_break, waits_on, detail, state
FROM described LEFT JOIN wordings USING (bucket) LEFT JOIN following USING (break_id)
