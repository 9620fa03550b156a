-- Is the id a reference or a payout? It is then in `asked_refs`, whose rows this counts.
INSERT INTO asked_refs
SELECT getvariable('asked')
WHERE EXISTS (FROM payout_facts WHERE payout_id = getvariable('asked'))
    OR EXISTS (FROM cases WHERE external_ref = getvariable('asked'))
    OR EXISTS (FROM outcomes WHERE ref = getvariable('asked'))
    OR EXISTS (FROM stored_settlements WHERE external_ref = getvariable('asked'))
    OR EXISTS (FROM stored_ledger WHERE external_ref = getvariable('asked'));

INSERT INTO asked_ids VALUES (getvariable('asked'));
SELECT count(*) FROM asked_refs;
