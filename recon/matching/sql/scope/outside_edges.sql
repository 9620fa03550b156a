-- A correction may fold into a transaction that missed the clearing account, and so take its
-- reference, or its bank leg and be a payout. One row a tie from that transaction's node.
INSERT INTO edges
SELECT DISTINCT hash(transaction_id), key_of(external_ref), 'reference'
FROM outside_entries
WHERE external_ref IS NOT NULL
UNION ALL
SELECT node, 0::UBIGINT, 'loose' FROM outside_roots;
