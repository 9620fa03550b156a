-- The lines that go through the rules. One row a line.
CREATE TABLE gateway_lines AS FROM lines_by_route('rules');

-- What does each payout hold, and when does it leave? One row a payout and currency.
CREATE TABLE payout_sums AS
WITH members AS (
    SELECT
        feed AS gateway, currency, payout_id, sum(lines)::BIGINT AS lines,
        sum(gross)::BIGINT AS gross, sum(fee)::BIGINT AS fees, min(day) AS first_day,
        max(day) AS last_day, max(arrives_on) AS arrives_on
    FROM line_totals
    WHERE kind <> 'payout' AND payout_id IS NOT NULL
    GROUP BY ALL
),

own AS (
    SELECT
        gateway, currency, payout_id, sum(gross)::BIGINT AS gross, sum(fee)::BIGINT AS fee,
        min("at") AS "at",
        max(arrives_on) AS arrives_on, max(bank_ref) AS bank_ref
    FROM gateway_lines
    WHERE kind = 'payout'
    GROUP BY ALL
)

SELECT
    gateway,
    currency,
    payout_id,
    coalesce(members.lines, 0) AS lines,
    coalesce(members.gross, 0) AS gross,
    coalesce(members.fees, 0) AS fees,
    members.first_day,
    members.last_day,
    own.gross AS own_gross,
    own.fee AS own_fee,
    own.bank_ref,
    coalesce(own.arrives_on, members.arrives_on) AS arrives_on,
    own.at IS NULL AND coalesce(members.arrives_on <= getvariable('today'), false) AS implied,
    coalesce(own.at, CASE WHEN implied THEN midnight_of(members.arrives_on) END) AS paid_at,
    day_of(paid_at) AS day
FROM members
FULL JOIN own USING (gateway, currency, payout_id);

-- A ledger may date a payout by the day that it left or by the day that it arrived. An implied one
-- is known by its arrival alone, so it may have left as early as its last line.
CREATE VIEW payout_windows AS
SELECT
    payout.*, least(sent.earliest, CASE WHEN implied THEN last_day END) AS booked_from,
    arrived.due AS booked_by
FROM payout_sums AS payout
JOIN calendar AS sent ON sent.gateway = payout.gateway AND sent.day = payout.day
JOIN calendar AS arrived
    ON arrived.gateway = payout.gateway AND arrived.day = greatest(payout.day, arrives_on);

-- One row a line that gives a payout back.
CREATE TABLE failed_payouts AS
SELECT line.row_id, gateway, currency, line.gross, line.day, payout.payout_id
FROM (FROM gateway_lines WHERE kind = 'adjustment') AS line
JOIN payout_sums AS payout USING (gateway, currency)
WHERE payout.payout_id = coalesce(line.original_ref, line.ref)
    AND line.gross > -coalesce(own_gross, 0) // 2;
