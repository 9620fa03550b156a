-- What does each payout hold, and when does it leave? One row a payout and currency.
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
    FROM reported_lines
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
FULL JOIN own USING (gateway, currency, payout_id)
