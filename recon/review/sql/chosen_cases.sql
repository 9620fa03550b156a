-- Which cases has a person chosen? One JSON list, in the shape that a decision records.
SELECT to_json(list({
    'break_id': break_id, 'state': state, 'bucket': bucket, 'currency': currency,
    'difference': difference, 'gateway': gateway, 'external_ref': external_ref,
    'gateway_currency': CASE bucket WHEN 'currency_mismatch' THEN detail END,
    'sides': coalesce(sides, MAP {}),
    'occurred_at': strftime(make_timestamp(epoch_us(occurred_at)), '%Y-%m-%dT%H:%M:%S.%fZ')
} ORDER BY break_id))
FROM query_table(getvariable('source'))
SEMI JOIN chosen USING (break_id)
LEFT JOIN (
    SELECT break_id, map_from_entries(list((currency, difference) ORDER BY currency)) AS sides
    FROM case_differences SEMI JOIN chosen USING (break_id)
    GROUP BY break_id
    HAVING count(*) > 1
) USING (break_id)
