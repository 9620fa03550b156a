-- What a later run needs in order to say which breaks are new and which have cleared.
SELECT break_id, gateway, external_ref, bucket, currency, difference, occurred_at
FROM open_cases
WHERE is_break
