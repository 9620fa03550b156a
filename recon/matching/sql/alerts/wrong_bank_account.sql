-- Where do those payouts go instead? One row a gateway.
WITH largest AS (
    SELECT payout.gateway, bank_accounts, arg_max(account, (abs(amount), account)) AS account
    FROM unbanked_payouts AS payout
    JOIN gateways ON payout.gateway = name
    JOIN payout_entries USING (transaction_id)
    WHERE account <> clearing_account AND account NOT IN fee_accounts
    GROUP BY payout.gateway, bank_accounts, transaction_id
)

SELECT gateway, bank_accounts, list(DISTINCT account ORDER BY account) AS accounts
FROM largest
GROUP BY ALL
ORDER BY gateway
