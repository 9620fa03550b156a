-- What has each account come to? One row an account and currency, in the order of a trial balance.
SELECT
    account,
    kind,
    currency,
    sum(entries)::BIGINT AS entries,
    sum(debits)::HUGEINT AS debits,
    sum(credits)::HUGEINT AS credits,
    sum(debits + credits)::HUGEINT AS balance
FROM (
    FROM account_days WHERE day <= getvariable('last_day')
    UNION ALL BY NAME
    SELECT account, currency, 0 AS entries,
        greatest(amount, 0) AS debits, least(amount, 0) AS credits
    FROM brought
)
LEFT JOIN chart USING (account)
GROUP BY account, kind, currency
ORDER BY
    currency,
    list_position(['asset', 'liability', 'equity', 'revenue', 'expense'], kind) NULLS LAST,
    account
