-- Which holds and releases has the ledger not booked? One row each. `held` is what it adds to that.
SELECT
    gateway, own_currency AS currency, id, ref, -own_gross AS held, "at", due, is_opening,
    day < getvariable('start') AND NOT is_opening AS is_earlier,
    is_opening OR (getvariable('today') > due AND ledger_reach >= due) IS TRUE AS is_overdue
FROM outcomes JOIN feeds USING (gateway)
WHERE bucket = 'held'
