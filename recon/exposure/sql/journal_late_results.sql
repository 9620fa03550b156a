-- Which intents did later reviews find the fate of? One row an intent.
SELECT intent, status, direction, detail
FROM late_results;
