-- What was resolved? One row an intent, oldest first, with its result if it has one.
SELECT intents.*, results.status, results.direction, results.detail
FROM intents
LEFT JOIN results ON results.intent = intents.number
ORDER BY intents.number;
