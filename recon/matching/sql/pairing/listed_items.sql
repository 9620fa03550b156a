-- Everything that is to be paired, in one shape. One row a movement, a line, an opening item, or a
-- day's total of lines in a summary book. `currency` and `gross` are as the item is read, which
-- may be in a line's original currency.
WITH ledger_items AS NOT MATERIALIZED (
    SELECT
        'ledger' AS side, movement.row_id, transaction_id AS id, gateway,
        CASE
            WHEN journal_groups.no IS NOT NULL THEN journal_groups.ref
            ELSE coalesce(payouts_by_amount.ref, refs_by_amount.ref, movement.ref)
        END AS ref,
        CASE WHEN is_banked THEN 'payout' END AS kind,
        currency, gross, currency AS own_currency, gross AS own_gross, fee, has_fee_leg, folded,
        rounding, "at", day, journal_groups.no IS NOT NULL AS is_summary,
        movement.ref AS filed_ref,
        coalesce(payouts_by_amount.ref, refs_by_amount.ref) IS NOT NULL AS by_amount,
        exchanges.gateway IS NOT NULL AS is_exchange
    FROM movements AS movement
    LEFT JOIN exchanges USING (transaction_id, gateway)
    LEFT JOIN payouts_by_amount USING (row_id)
    LEFT JOIN journal_groups USING (no)
    LEFT JOIN refs_by_amount USING (no)
),

booked_in AS (
    SELECT gateway, ref, sole(currency) AS currency
    FROM ledger_items
    WHERE gross <> 0 AND NOT is_exchange
        AND ref IN (SELECT ref FROM gateway_lines WHERE original_currency <> currency)
    GROUP BY ALL
),

aliases AS (
    FROM line_aliases
    UNION ALL
    SELECT DISTINCT line_row, ref FROM payouts_by_amount WHERE line_row IS NOT NULL
),

summed_lines AS (
    SELECT
        feed AS gateway, kind, currency, gross::BIGINT AS gross, fee::BIGINT AS fee, payout_id,
        midnight_of(day) AS "at", day, lines, converted
    FROM line_totals
    WHERE is_summed(feed, kind)
),

-- Where the export has neither rows nor dates for payouts, a payout's last line must serve.
payout_dates AS (
    SELECT gateway, currency, payout_id, arrives_on, coalesce(day, CASE
        WHEN count(coalesce(day, arrives_on)) OVER (PARTITION BY gateway) = 0 THEN last_day
    END) AS complete_on
    FROM payout_sums
),

line_items AS NOT MATERIALIZED (
    SELECT
        'gateway' AS side, line.row_id, line.gateway, kind,
        match_by IN ('day', 'payout') AND kind NOT IN ('payout', 'hold', 'conversion')
            AND aliases.ref IS NULL AS is_summary,
        CASE
            WHEN NOT is_summary THEN coalesce(
                aliases.ref, line.ref, CASE WHEN kind = 'payout' THEN line.payout_id END,
                CASE WHEN match_by = 'amount' THEN line.id END
            )
            WHEN match_by = 'day' THEN line.day::VARCHAR
            ELSE line.payout_id
        END AS ref,
        is_summary AND match_by = 'payout' AND line.payout_id IS NULL
            AND line.day + getvariable('payout_days') < least(getvariable('today'), gateway_reach)
                AS is_left_behind,
        CASE WHEN is_left_behind THEN 'in no payout' WHEN NOT is_summary THEN id END AS id,
        -- A line is read in the currency that was paid, if the ledger has it only in that.
        (
            NOT is_summary AND kind <> 'fee' AND booked_in.currency = original_currency
            AND original_currency <> line.currency AND original_amount IS NOT NULL
        ) IS TRUE AS in_original,
        CASE WHEN in_original THEN original_currency ELSE line.currency END AS currency,
        CASE WHEN in_original THEN original_amount ELSE line.gross END AS gross,
        line.currency AS own_currency, line.gross AS own_gross, fee, line.payout_id, "at", line.day,
        coalesce(line.lines, (line.row_id IS NOT NULL)::INT) AS lines,
        coalesce(line.converted, (original_currency <> line.currency AND NOT in_original)::INT, 0)
            AS converted,
        -- A summary by payout waits for the payout, and a payout may be booked when it arrives.
        CASE
            WHEN is_summary AND match_by = 'payout' AND NOT is_left_behind THEN complete_on
            WHEN kind = 'payout' THEN greatest(line.day, line.arrives_on, payout.arrives_on)
            ELSE line.day
        END AS counts_from
    FROM (FROM gateway_lines UNION ALL BY NAME FROM summed_lines) AS line
    JOIN gateways ON line.gateway = name
    JOIN feeds ON feeds.gateway = name
    LEFT JOIN aliases USING (row_id)
    LEFT JOIN payout_dates AS payout
        ON payout.gateway = line.gateway AND payout.currency = line.currency
            AND payout.payout_id = line.payout_id
    LEFT JOIN booked_in ON booked_in.gateway = line.gateway AND booked_in.ref = line.ref
),

held_items AS NOT MATERIALIZED (
    SELECT *, day AS counts_from FROM ledger_items
    UNION ALL BY NAME
    SELECT * EXCLUDE (in_original, is_left_behind) FROM line_items
),

-- An opening item that the book also holds as a row is that row.
openers AS (
    SELECT *, external_ref AS ref, amount AS gross FROM opening_items
),

every_item AS (
    SELECT item.*, item.day >= getvariable('start') OR opener.side IS NOT NULL AS is_current
    FROM held_items AS item
    LEFT JOIN (SELECT DISTINCT side, gateway, ref, currency, gross FROM openers) AS opener
        ON opener.side = item.side AND opener.gateway = item.gateway AND opener.ref = item.ref
        AND opener.currency = item.own_currency AND opener.gross = item.own_gross
    UNION ALL BY NAME
    SELECT
        side, 'opening item ' || number AS id, gateway, ref, kind, currency, gross,
        currency AS own_currency, gross AS own_gross, 0 AS fee, midnight_of(day) AS "at", day,
        day AS counts_from, false AS is_summary, true AS is_current, true AS is_opening
    FROM openers
    ANTI JOIN (
        SELECT 'ledger' AS side, gateway, ref, currency, gross
        FROM movements WHERE day < getvariable('start')
        UNION ALL
        SELECT 'gateway', gateway, ref, currency, gross
        FROM gateway_lines WHERE day < getvariable('start')
    )
        USING (side, gateway, ref, currency, gross)
)

SELECT
    row_number() OVER () AS no,
    item.*,
    item.id AS event_id,
    sign(item.gross) AS way,
    calendar.due,
    calendar.earliest,
    item.ref IS NULL OR unmatched.side IS NOT NULL AS is_unpairable
FROM every_item AS item
LEFT JOIN calendar ON calendar.gateway = item.gateway AND calendar.day = item.counts_from
LEFT JOIN (SELECT DISTINCT side, gateway, id, external_ref FROM unmatched) AS unmatched
    ON unmatched.side = item.side AND unmatched.gateway = item.gateway AND unmatched.id = item.id
    AND unmatched.external_ref = item.ref
