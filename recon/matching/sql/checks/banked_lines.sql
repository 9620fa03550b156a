-- Which payout does each deposit belong to? One row a bank line.
SELECT line.row_id, payout.gateway, payout.payout_id
FROM deposits
JOIN bank_lines AS line ON line.no = bank_no
JOIN expected_deposits AS payout ON payout.no = payout_no
