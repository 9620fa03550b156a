-- Does rounding residue lean one way? Fair rounding sums to about the root of its squares; chance
-- passes 3.5 times that about once in 2,000 looks. Only a feed's last 90 days count, so that the
-- alert ends some time after its cause does. One row a gateway and currency.
SELECT gateway, currency, sum(items) AS items, sum(residue) AS total
FROM fx_residue
WHERE day > (SELECT max(day) - 90 FROM line_totals WHERE feed = gateway)
GROUP BY ALL
HAVING 4 * total * total > 49 * sum(squares)::HUGEINT
ORDER BY ALL
