-- Which movements of an extract are payouts? It shows no bank legs, so amounts have to say. One row
-- a movement that names a payout, or is the only one of a payout's amount within the window, with
-- or without the payout's fees.
WITH amounts AS MATERIALIZED (
    SELECT row_number() OVER () AS no, gateway AS lot, currency, payout_id, fee,
        own_gross - fee AS amount, booked_from AS first_day, booked_by AS last_day
    FROM (SELECT *, unnest(list_distinct([0, fees])) AS fee FROM payout_windows)
),

named AS (
    SELECT movement.no, payout_id,
        CASE WHEN movement.gross = own_gross - fees THEN fees ELSE 0 END AS payout_fees
    FROM gross_movements AS movement
    JOIN payout_sums AS payout USING (gateway, currency)
    WHERE ref = payout_id AND movement.gross < 0 AND movement.gross <> -fees
        AND movement.no NOT IN (SELECT no FROM extract_corrections)
),

offers AS (
    SELECT no, gateway AS lot, currency, gross AS amount, day
    FROM gross_movements AS movement
    WHERE no NOT IN (SELECT no FROM named)
        AND NOT EXISTS (FROM gateway_lines WHERE gateway = movement.gateway AND ref = movement.ref)
        AND (gross > 0 OR no IN (SELECT no FROM outflows))
),

wants AS (FROM amounts WHERE payout_id NOT IN (SELECT payout_id FROM named))

FROM named
UNION ALL
SELECT offer_no, payout_id, fee FROM unique_pairs(wants, offers) JOIN amounts ON no = want_no
