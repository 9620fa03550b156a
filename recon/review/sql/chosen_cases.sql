-- Which cases has a person chosen? One JSON list, in the shape that a decision records.
SELECT to_json(list({
    'break_id': break_id, 'state': state, 'bucket': bucket, 'currency': currency,
    'difference': difference, 'gateway': gateway, 'external_ref': external_ref,
    'occurred_at': strftime(make_timestamp(epoch_us(occurred_at)), '%Y-%m-%dT%H:%M:%S.%fZ')
} ORDER BY break_id))
FROM query_table(getvariable('source'))
SEMI JOIN chosen USING (break_id)
