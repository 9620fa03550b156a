-- Rule 2. Leftover movements net against each other only if they use the same accounts, fee and FX
-- accounts aside, since then no account is misstated. One row an item that nets.
WITH mixed AS (
    SELECT
        gateway, ref, currency, min(no) AS together,
        sum(CASE WHEN side = 'ledger' THEN gross END) AS ledger_gross,
        sum(CASE WHEN side = 'gateway' THEN gross END) AS line_gross,
        sole(CASE WHEN side = 'gateway' THEN sign(gross) END) AS line_sign
    FROM comparable
    WHERE NOT is_summary
    GROUP BY ALL
    HAVING bool_or(side = 'ledger' AND gross > 0) AND bool_or(side = 'ledger' AND gross < 0)
),

members AS (FROM comparable JOIN mixed USING (gateway, ref, currency)),

account_sets AS (
    SELECT owner AS id, gateway, ref, list_sort(list(DISTINCT account)) AS accounts
    FROM filed_legs
    WHERE role IN ('other', 'bank') AND owner IN (SELECT id FROM members)
    GROUP BY ALL
),

-- A movement with no other leg under its reference uses those of its whole transaction.
used AS (
    SELECT member.*, coalesce(own.accounts, whole.accounts, []) AS accounts
    FROM members AS member
    LEFT JOIN account_sets AS own
        ON own.id = member.id AND own.gateway = member.gateway AND own.ref = member.filed_ref
    LEFT JOIN (
        SELECT id, gateway, list_sort(list_distinct(flatten(list(accounts)))) AS accounts
        FROM account_sets GROUP BY ALL
    ) AS whole ON whole.id = member.id AND whole.gateway = member.gateway
    WHERE side = 'ledger'
),

nets AS (
    SELECT
        no, together, line_gross, line_sign,
        sum(gross) OVER (PARTITION BY together, accounts) AS net
    FROM used
)

SELECT no, together, 'reversed' AS bucket, 'netted' AS rule
FROM nets
WHERE line_gross IS NULL AND net = 0
UNION ALL
SELECT no, together, 'matched', 'netted'
FROM members
WHERE ledger_gross = line_gross AND line_sign IS NOT NULL
    AND together NOT IN (SELECT together FROM nets WHERE sign(net) = -line_sign)
