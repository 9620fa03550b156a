-- A dump of a demo's exposure journal that recon 0.1.0 wrote. Never change it.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE intents (
    number INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    store TEXT NOT NULL,
    reservation_id TEXT NOT NULL,
    policy_scope TEXT NOT NULL,
    asset_id TEXT NOT NULL,
    amount_atomic TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('committed', 'released')),
    operator TEXT NOT NULL,
    reason TEXT NOT NULL,
    override INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    evidence TEXT NOT NULL
);
INSERT INTO "intents" VALUES(1,1790784000000,'demo','1a2a9cf1-9046-4ce4-b2fc-9b53060e614c','api.search.example','eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e','250000',1790519980000,'committed','ops','paid',0,'settled','{"exposure": {"ref": {"reservation_id": "1a2a9cf1-9046-4ce4-b2fc-9b53060e614c", "policy_scope": "api.search.example", "asset_id": "eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e"}, "amount_atomic": 250000, "created_at_ms": 1790519980000}, "verdict": "settled", "explanation": "A final transfer carries the recorded authorization.", "in_flight_until": 1790520281, "window": [1790519860, 1790520281], "source": "the export exposure/demo-transfers.csv", "final_through": 1790783940, "payers": ["0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64"], "links": [{"ref": {"reservation_id": "1a2a9cf1-9046-4ce4-b2fc-9b53060e614c", "policy_scope": "api.search.example", "asset_id": "eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e"}, "amount_atomic": 250000, "payer": "0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64", "pay_to": "0xd7f13c040204247afa2a1da49c53399f15ad4ad7", "authorization": "0x704cb44fa1ba53b483a9096a392a9c7248ca900726a74ececfa2817bcfe6f116", "signed_at": 1790519980, "valid_before": 1790520040}], "settlement_id": null, "transfers": [{"transaction": "0xba25b861e1983d1c5a67a9d491b2b433726bc77819d706945900f5b0840559de", "position": 1, "payer": "0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64", "pay_to": "0xd7f13c040204247afa2a1da49c53399f15ad4ad7", "amount_atomic": 250000, "time": 1790519984, "authorizations": ["0x704cb44fa1ba53b483a9096a392a9c7248ca900726a74ececfa2817bcfe6f116"]}], "transfer_count": 1}');
INSERT INTO "intents" VALUES(2,1790784000000,'demo','0aa7aa8b-71c3-465c-a328-2cc1bff3398d','api.search.example','eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e','250000',1790520100000,'committed','ops','refused',0,'settled','{"exposure": {"ref": {"reservation_id": "0aa7aa8b-71c3-465c-a328-2cc1bff3398d", "policy_scope": "api.search.example", "asset_id": "eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e"}, "amount_atomic": 250000, "created_at_ms": 1790520100000}, "verdict": "settled", "explanation": "A final transfer carries the recorded authorization.", "in_flight_until": 1790520401, "window": [1790519980, 1790520401], "source": "the export exposure/demo-transfers.csv", "final_through": 1790783940, "payers": ["0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64"], "links": [{"ref": {"reservation_id": "0aa7aa8b-71c3-465c-a328-2cc1bff3398d", "policy_scope": "api.search.example", "asset_id": "eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e"}, "amount_atomic": 250000, "payer": "0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64", "pay_to": "0xd7f13c040204247afa2a1da49c53399f15ad4ad7", "authorization": "0x2a3519e291df165fd2b4fcfa73acb36ad10877c375c8d44f621340051eff8c52", "signed_at": 1790520100, "valid_before": 1790520160}], "settlement_id": null, "transfers": [{"transaction": "0x01ccf8c72b54b73f7f7d2f8fa4039c7460710a94883dd3b9520709024c2344e8", "position": 2, "payer": "0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64", "pay_to": "0xd7f13c040204247afa2a1da49c53399f15ad4ad7", "amount_atomic": 250000, "time": 1790520104, "authorizations": ["0x2a3519e291df165fd2b4fcfa73acb36ad10877c375c8d44f621340051eff8c52"]}], "transfer_count": 1}');
INSERT INTO "intents" VALUES(3,1790784000000,'demo','ea16c676-5c5e-44ea-b77d-c12c205974f5','api.search.example','eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e','250000',1790520040000,'released','ops','timed out',0,'not_settled','{"exposure": {"ref": {"reservation_id": "ea16c676-5c5e-44ea-b77d-c12c205974f5", "policy_scope": "api.search.example", "asset_id": "eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e"}, "amount_atomic": 250000, "created_at_ms": 1790520040000}, "verdict": "not_settled", "explanation": "The signature has expired, and the final window was read whole. No transfer carries the recorded authorization.", "in_flight_until": 1790520341, "window": [1790519920, 1790520341], "source": "the export exposure/demo-transfers.csv", "final_through": 1790783940, "payers": ["0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64"], "links": [{"ref": {"reservation_id": "ea16c676-5c5e-44ea-b77d-c12c205974f5", "policy_scope": "api.search.example", "asset_id": "eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e"}, "amount_atomic": 250000, "payer": "0x6ab834b8b6bceb12d5b62259ccfc082a0bc9fc64", "pay_to": "0xd7f13c040204247afa2a1da49c53399f15ad4ad7", "authorization": "0xccfd7d20bc89a8964d175eb61b26a21abe69abdbdae1b04fae7b04dfdfbe2f94", "signed_at": 1790520040, "valid_before": 1790520100}], "settlement_id": null, "transfers": [], "transfer_count": 0}');
CREATE TABLE results (
    intent INTEGER PRIMARY KEY REFERENCES intents,
    at_ms INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('applied', 'already_handled', 'not_applied')),
    direction TEXT CHECK (direction IN ('committed', 'released')),
    detail TEXT NOT NULL
);
INSERT INTO "results" VALUES(1,1790784000000,'applied','committed','The store committed it.');
INSERT INTO "results" VALUES(2,1790784000000,'not_applied',NULL,'The spend store could not resolve: Redis refused the user or the command. Check TX402_SPEND_STORE_ADMIN.');
INSERT INTO "results" VALUES(3,1790784000000,'not_applied',NULL,'Interrupted; it is still exposed.');
CREATE TABLE settlement_ids (
    number INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    reservation_id TEXT NOT NULL,
    policy_scope TEXT NOT NULL,
    asset_id TEXT NOT NULL,
    operator TEXT NOT NULL,
    settlement_id TEXT
);
INSERT INTO "settlement_ids" VALUES(1,1790784000000,'d3a72d10-edcc-4a0b-bd08-282da588853c','api.render.example','eip155:84532/erc20:0x036cbd53842c5426634e7929541ec2318f3dcf7e','ops','0xabababababababababababababababababababababababababababababababab');
CREATE TRIGGER intents_no_update BEFORE UPDATE ON intents
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER intents_no_delete BEFORE DELETE ON intents
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER results_no_update BEFORE UPDATE ON results
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER results_no_delete BEFORE DELETE ON results
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER settlement_ids_no_update BEFORE UPDATE ON settlement_ids
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER settlement_ids_no_delete BEFORE DELETE ON settlement_ids
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
COMMIT;
