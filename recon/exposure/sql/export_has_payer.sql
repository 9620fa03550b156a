-- Is this an export of our token and wallets? One row if so, none otherwise.
SELECT row_number
FROM export_rows
WHERE token = getvariable('token') AND list_contains(getvariable('payers')::VARCHAR[], payer)
LIMIT 1;
