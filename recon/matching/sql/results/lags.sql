-- How long after the ledger did the gateway report? One row a gateway and number of days.
SELECT
    flows.gateway, flows.day - booked_on AS days,
    flows.day BETWEEN earliest AND due AS within_window,
    sum(lines)::BIGINT AS lines
FROM flows
JOIN calendar ON calendar.gateway = flows.gateway AND calendar.day = booked_on
WHERE lines > 0 AND NOT is_open
GROUP BY ALL
