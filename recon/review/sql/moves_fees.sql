-- Does a match by hand leave fees to be judged anew? One row a gateway and currency where it does.
--
-- A payout's fees are judged once it has matched. Otherwise the two sides' fees must differ, and
-- not merely because this ledger books its fees in lumps.
SELECT gateway, own_currency
FROM outcomes
WHERE is_open AND break_id IN (SELECT unnest(getvariable('matched_ids')))
GROUP BY ALL
HAVING bool_or(kind = 'payout') OR (sum(if(side = 'ledger', fee, -fee)) <> 0 AND (
    bool_or(side = 'ledger' AND fee <> 0) OR (
        gateway NOT IN getvariable('monthly_gateways') AND gateway NOT IN (
            SELECT gateway FROM outcomes WHERE side = 'ledger' AND kind = 'payout' AND fee <> 0
        )
    )
))
