-- Summary books: which day or payout does each journal stand for? One row a movement.
--
-- By day, it is the journal's date, unless its reference is a date. By payout, it is the payout
-- that its reference names or ends in; else the only one with its gross, in all or in one month;
-- else the only one of its date. Fees alone keep their reference.
WITH journals AS (
    SELECT
        movement.*, match_by, coalesce(payouts_by_amount.ref, movement.ref) AS stated,
        coalesce(named.payout_id, ending.payout_id) AS named
    FROM movements AS movement
    JOIN gateways ON gateway = name
    LEFT JOIN payouts_by_amount USING (row_id)
    LEFT JOIN (SELECT DISTINCT gateway, payout_id FROM payout_sums) AS named
        ON named.gateway = movement.gateway
        AND named.payout_id = coalesce(payouts_by_amount.ref, movement.ref)
    LEFT JOIN (SELECT DISTINCT gateway, payout_id FROM payout_sums) AS ending
        ON ending.gateway = movement.gateway AND match_by = 'payout'
        AND ending.payout_id = regexp_extract(movement.ref, '[-\s]([^-\s]{3,})$', 1)
    WHERE match_by IN ('day', 'payout') AND NOT is_banked AND NOT EXISTS (
        FROM gateway_lines AS line
        WHERE line.kind IN ('hold', 'conversion') AND line.gateway = movement.gateway
            AND line.ref = movement.ref
    ) AND (transaction_id, movement.gateway) NOT IN (
        -- An exchange that has a conversion line's amount books that, and no trade.
        SELECT (transaction_id, gateway)
        FROM movements SEMI JOIN exchanges USING (transaction_id, gateway)
        SEMI JOIN (FROM gateway_lines WHERE kind = 'conversion') USING (gateway, currency, gross)
    )
),

-- What a journal may come to: a payout, or one month of it. It is dated by the payout, or else by
-- the lines.
parts AS MATERIALIZED (
    SELECT
        row_number() OVER () AS no, part.gateway AS lot, part.currency, part.payout_id, amount,
        month IS NULL AS is_whole, part.first_day AS begins, part.last_day AS ends, paid.day,
        arrives_on, paid.earliest AS first_day, paid.due AS last_day
    FROM (
        SELECT
            feed AS gateway, currency, payout_id, last_day(day) AS month,
            coalesce(sum(gross) FILTER (kind NOT IN ('hold', 'conversion')), 0)
                + unnest(list_distinct([0, sum(gross) FILTER (kind = 'hold')])) AS amount,
            min(day) AS first_day, max(day) AS last_day
        FROM line_totals
        WHERE feed IN getvariable('summary_gateways') AND kind <> 'payout'
        GROUP BY feed, currency, payout_id, ROLLUP (month)
    ) AS part
    JOIN payout_sums AS payout USING (gateway, currency, payout_id)
    JOIN calendar AS paid
        ON paid.gateway = part.gateway AND paid.day = coalesce(payout.day, payout.last_day)
    WHERE (month IS NULL OR last_day(payout.first_day) < payout.last_day) AND NOT EXISTS (
        FROM journals WHERE gateway = part.gateway AND named = part.payout_id AND gross <> 0
    )
),

offers AS MATERIALIZED (
    SELECT no, gateway AS lot, currency, gross AS amount, day
    FROM journals
    WHERE match_by = 'payout' AND named IS NULL AND gross <> 0
),

near AS MATERIALIZED (FROM unique_pairs(parts, offers)),
far_offers AS (FROM offers WHERE no NOT IN (SELECT offer_no FROM near)),
far_parts AS (
    SELECT * REPLACE (least(begins, first_day) AS first_day)
    FROM parts WHERE no NOT IN (SELECT want_no FROM near)
),

by_amount AS MATERIALIZED (
    SELECT offer_no AS no, lot, currency, payout_id, is_whole, begins
    FROM (FROM near UNION ALL FROM unique_pairs(far_parts, far_offers)) JOIN parts ON want_no = no
),

-- A journal is dated by its payout, or by its first or last line, or else near them.
by_date AS (
    SELECT lot AS gateway, currency, dated AS day, coalesce(
        sole(if(dated IN (part.day, arrives_on), payout_id, NULL)),
        sole(if(dated IN (begins, ends), payout_id, NULL)),
        sole(payout_id)
    ) AS payout_id
    FROM parts AS part
    JOIN (SELECT DISTINCT lot, currency, day AS dated FROM offers) USING (lot, currency)
    WHERE dated BETWEEN least(begins - 6, part.day) AND greatest(part.day, arrives_on)
        AND NOT EXISTS (
            FROM by_amount AS taken
            WHERE taken.lot = part.lot AND taken.currency = part.currency
                AND taken.payout_id = part.payout_id
                AND (taken.is_whole OR part.is_whole OR taken.begins = part.begins)
        )
    GROUP BY ALL
)

SELECT
    journals.no,
    CASE
        WHEN gross = 0 THEN coalesce(named, stated)
        WHEN match_by = 'day' AND regexp_full_match(stated, '\d{4}-\d\d-\d\d') THEN stated
        WHEN match_by = 'day' THEN day::VARCHAR
        ELSE coalesce(named, by_amount.payout_id, by_date.payout_id, stated)
    END AS ref
FROM journals
LEFT JOIN by_date USING (gateway, currency, day)
LEFT JOIN by_amount USING (no)
