-- Under which reference is each line booked? A payout may be booked under its line's own
-- reference, and a failed payout under that of the payout that it undoes. One row a line that is.
CREATE TABLE line_aliases AS
SELECT DISTINCT line.row_id, movement.ref
FROM gateway_lines AS line
JOIN movements AS movement
    ON movement.gateway = line.gateway AND movement.currency = line.currency
    AND movement.ref = CASE line.kind WHEN 'payout' THEN line.external_ref ELSE line.original_ref END
ANTI JOIN movements AS direct ON direct.gateway = line.gateway AND direct.ref = line.ref
WHERE line.kind = 'payout' OR (line.kind = 'adjustment' AND movement.is_banked);

-- A bank movement whose reference no line has takes that of the one payout of its amount within
-- the window. One row a movement that does.
CREATE TABLE payouts_by_amount AS
WITH payout_lines AS MATERIALIZED (
    SELECT row_number() OVER () AS no, line.*, coalesce(line_aliases.ref, line.ref) AS booked_ref
    FROM gateway_lines AS line
    LEFT JOIN line_aliases USING (row_id)
    WHERE kind = 'payout'
),

wants AS (
    SELECT no, gateway AS lot, currency, gross AS amount, earliest AS first_day, due AS last_day
    FROM movements AS movement
    JOIN calendar USING (gateway, day)
    WHERE is_banked AND gross <> 0
        AND NOT EXISTS (
            SELECT 1 FROM gateway_lines AS line LEFT JOIN line_aliases USING (row_id)
            WHERE line.gateway = movement.gateway AND coalesce(line_aliases.ref, line.ref) = movement.ref
        )
        AND NOT EXISTS (
            FROM payout_sums WHERE gateway = movement.gateway AND payout_id = movement.ref
        )
),

offers AS (
    SELECT no, gateway AS lot, currency, gross AS amount, day
    FROM payout_lines AS line
    WHERE NOT EXISTS (
        FROM movements WHERE gateway = line.gateway AND ref = line.booked_ref AND gross <> 0
    )
)

SELECT movement.row_id, line.payout_id AS ref
FROM unique_pairs(wants, offers)
JOIN movements AS movement ON movement.no = want_no
JOIN payout_lines AS line ON line.no = offer_no;
