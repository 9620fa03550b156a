-- Which feeds have stopped, although no item waits on them? One row a feed.
FROM quiet_feeds AS quiet
WHERE NOT EXISTS (
    FROM open_cases AS item
    WHERE waits_on = feed AND (feed <> 'gateway' OR item.gateway = quiet.gateway)
)
ORDER BY ALL
