-- Which amounts leave an explained row of the bridge for a break? One row an amount.
FROM unexplained_holds UNION ALL BY NAME FROM unexplained_conversions
