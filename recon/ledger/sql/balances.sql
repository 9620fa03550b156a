-- What has each account come to? One row an account and currency, in the order of a trial balance.
SELECT
    account,
    kind,
    currency,
    sum(entries)::BIGINT AS entries,
    sum(debits)::BIGINT AS debits,
    sum(credits)::BIGINT AS credits,
    sum(debits + credits)::BIGINT AS balance
FROM account_days
LEFT JOIN chart USING (account)
GROUP BY account, kind, currency
ORDER BY
    currency,
    list_position(['asset', 'liability', 'equity', 'revenue', 'expense'], kind) NULLS LAST,
    account
