-- What should the bank have received, and when? One row a payout that has left the gateway.
SELECT
    row_number() OVER () AS no, payout.gateway, payout.currency, payout.payout_id, bank_ref,
    amount, agreed_amount, paid_at, statement_account AS lot,
    coalesce(arrives_on, payout.day) AS arrives_on,
    CASE WHEN implied THEN arrival.earliest ELSE least(payout.day, arrives_on) END AS first_day,
    arrival.due AS last_day,
    failed.due AS return_due
FROM gateway_payouts AS payout
JOIN gateways ON gateway = name
JOIN calendar AS arrival
    ON arrival.gateway = payout.gateway AND arrival.day = coalesce(arrives_on, payout.day)
LEFT JOIN (
    SELECT gateway, currency, payout_id, max(due) AS due
    FROM failed_payouts JOIN calendar USING (gateway, day)
    GROUP BY ALL
) AS failed ON failed.gateway = payout.gateway AND failed.currency = payout.currency
    AND failed.payout_id = payout.payout_id
WHERE payout.day IS NOT NULL AND amount <> 0
