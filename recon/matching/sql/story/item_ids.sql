-- Items may be judged under another reference than their rows have, as a payout found by amount is.
INSERT INTO asked_ids SELECT id FROM outcomes WHERE ref IN (FROM asked_refs) AND id IS NOT NULL
