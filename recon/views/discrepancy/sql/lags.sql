-- How long after the ledger did each gateway report? One row a bar: a number of days inside the
-- window, with two weeks or more as one, or all that came before or after it.
SELECT
    gateway,
    within_window,
    CASE WHEN within_window THEN least(greatest(days, -1), 14) ELSE sign(days) * 99 END AS bar,
    sum(lines) AS lines
FROM lags
GROUP BY ALL
ORDER BY gateway, bar
