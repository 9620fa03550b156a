-- What do this run's pairs come to, and which references have a row in none?
FROM sums_of(live_movements, live_lines, repeated_refs)
