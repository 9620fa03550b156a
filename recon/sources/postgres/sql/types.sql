-- PostgreSQL. Of what types are the query's amounts and times? One row, even for an empty ledger.
SELECT pg_typeof(legs.amount)::text, pg_typeof(legs.occurred_at)::text AS time_type
FROM (SELECT 1) AS one
LEFT JOIN (SELECT * FROM recon_source LIMIT 0) AS legs ON true
