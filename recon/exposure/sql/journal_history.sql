-- What was resolved? One row an intent, oldest first, with its result if it has one.
SELECT intents.*, results.status, results.direction, results.detail
FROM intents
-- Version 1 journals hold this result for calls that could still arrive, so it settles nothing.
LEFT JOIN results
    ON results.intent = intents.number AND results.detail <> 'Interrupted; it is still exposed.'
ORDER BY intents.number;
