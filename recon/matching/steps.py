"""The matcher's steps. Each is one file in sql/, and makes the one table that it is named after.

A step runs once, when something needs it, and after all that it reads. What no step makes is given
by inputs.py, selector.py or result.py. A test holds this list to the SQL.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Step:
    """A query makes nothing: Python reads its rows.

    ``only_with`` is a feature of the run, or a table that must have rows. Without it the step has
    nothing to do, and gives no rows or those of the table ``otherwise``.
    """

    path: str
    reads: str
    kind: Literal["table", "view", "macro", "query"] = "table"
    only_with: str | None = None
    otherwise: str | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


# fmt: off
_STEPS = [
    # How far each feed reaches
    Step("feeds/unused_accounts", "accounts_ever gateways line_totals", "query"),
    Step("feeds/calendar_days", "bank_rows ledger_totals line_totals opening_items", "query"),
    Step("feeds/reach_of", "", "macro"),
    Step("feeds/feeds", "gateways ledger_totals line_totals reach_of"),
    Step("feeds/stated_balances", "statements typed_balances"),
    Step("feeds/bank_reach", "bank_rows reach_of statements", only_with="a bank"),
    Step("feeds/statement_gaps", "bank_rows statements", only_with="a bank"),
    Step("feeds/quiet_feeds",
         "bank_reach bank_rows calendar feeds gateways ledger_totals line_totals"),

    # Which pairs are summed in bulk, and which rows go through the rules
    Step("selecting/live_legs", "indexed_legs replaced_legs", "view"),
    Step("selecting/live_movements", "indexed_movements replaced_legs", "view"),
    Step("selecting/live_lines", "indexed_lines replaced_lines", "view"),
    Step("selecting/compound_transactions", "live_legs live_movements"),
    Step("selecting/recent_families", "recent_lines"),
    Step("selecting/overdrawn_refs", "live_lines", "view"),
    Step("selecting/named_refs", "line_totals opening_items unmatched", "view"),
    Step("selecting/tied_refs",
         "compound_transactions live_legs live_lines named_hashes overdrawn_refs"),
    Step("selecting/touched_refs", "indexed_lines indexed_movements tied_refs"),
    Step("selecting/repeated_in_files", "checks_of_legs checks_of_lines"),
    Step("selecting/repeated_refs", "live_lines live_movements",
         only_with="several files", otherwise="repeated_in_files"),
    Step("selecting/pairs_of", "", "macro"),
    Step("selecting/sums_of", "pairs_of", "macro"),
    Step("selecting/pair_sums", "live_lines live_movements repeated_refs sums_of"),
    Step("selecting/ruled_refs", "live_lines pair_sums repeated_refs tied_refs"),
    Step("selecting/ruled_movement_index", "live_movements ruled_refs"),
    Step("selecting/ruled_line_index", "live_lines ruled_refs"),
    Step("selecting/ruled_transactions", "compound_transactions ruled_movement_index tied_refs"),
    Step("selecting/ruled_leg_index", "live_legs ruled_transactions"),
    Step("selecting/whole_movements", "ruled_movement_index ruled_transactions"),
    Step("selecting/ruled_entry_ids", "ruled_leg_index whole_movements", "view"),
    Step("selecting/paired_so_far",
         "indexed_lines indexed_movements pair_sums replaced_legs_before replaced_lines_before "
         "stored_bulk_totals stored_parts stored_ruled_refs sums_of",
         only_with="history", otherwise="pair_sums"),
    Step("selecting/bulk_totals",
         "paired_so_far repeated_refs ruled_line_index ruled_movement_index sums_of"),
    Step("selecting/bulk_pairs_of", "movement_index pairs_of ruled_refs", "macro"),
    Step("selecting/bulk_pairs", "bulk_pairs_of line_index", "view"),
    Step("selecting/rounded_pairs", "bulk_pairs_of line_index", "view"),

    # From legs to movements, and from lines to payouts
    Step("movements/judged_entries", "ruled_entries ruled_leg_index"),
    Step("movements/transactions", "judged_entries"),
    Step("movements/legs", "judged_entries transactions"),
    Step("movements/reported_lines", "ruled_lines"),
    Step("movements/reported_payouts", "line_totals reported_lines"),
    Step("movements/failed_payouts", "reported_lines reported_payouts"),
    Step("movements/filed", "gateways", "macro"),
    Step("movements/movements_of", "", "macro"),
    Step("movements/corrections", "transactions"),
    Step("movements/folds",
         "calendar corrections failed_payouts feeds filed legs movements_of reported_lines "
         "transactions", only_with="corrections"),
    Step("movements/folded_legs",
         "folds legs reported_lines reported_payouts", only_with="folds", otherwise="legs"),
    Step("movements/filed_legs", "filed folded_legs"),
    Step("movements/booked_movements", "filed_legs movements_of reported_payouts"),
    Step("movements/exchanges", "booked_movements"),
    Step("movements/lump_fees", "booked_movements filed_legs reported_lines"),
    Step("movements/carried_fees",
         "booked_movements bulk_totals filed_legs gateways ledger_totals reported_payouts "
         "ruled_entries whole_movements", only_with="summaries"),
    Step("movements/gross_movements",
         "booked_movements carried_fees gateways lump_fees ruled_entries whole_movements"),
    Step("movements/outflows", "filed_legs gross_movements reported_lines", "view"),
    Step("movements/first_payouts", "calendar line_totals openings outflows reported_payouts",
         only_with="an opening"),
    Step("movements/payout_sums", "first_payouts reported_payouts"),
    Step("movements/unique_pairs", "", "macro"),
    Step("movements/payout_windows", "calendar payout_sums"),
    Step("movements/gateway_lines", "payout_sums reported_lines", "view"),
    Step("movements/extract_corrections", "gross_movements payout_sums", "view"),
    Step("movements/extract_payouts",
         "extract_corrections gateway_lines gross_movements outflows payout_sums payout_windows "
         "unique_pairs"),
    Step("movements/extract_fees",
         "extract_corrections extract_payouts gateway_lines line_totals outflows payout_windows"),
    Step("movements/movements", "extract_fees extract_payouts gross_movements",
         only_with="an extract", otherwise="gross_movements"),

    # The rules
    Step("pairing/line_aliases", "gateway_lines movements"),
    Step("pairing/payouts_by_amount",
         "calendar failed_payouts gateway_lines line_aliases movements payout_sums "
         "payout_windows unique_pairs"),
    Step("pairing/journal_groups",
         "calendar exchanges gateway_lines gateways line_totals movements payout_sums "
         "payouts_by_amount unique_pairs", only_with="summaries"),
    Step("pairing/near_pairs", "", "macro"),
    Step("pairing/refs_by_amount", "calendar gateway_lines movements near_pairs",
         only_with="amounts"),
    Step("pairing/listed_items",
         "calendar exchanges feeds gateway_lines gateways journal_groups line_aliases "
         "line_totals movements opening_items payout_sums payouts_by_amount refs_by_amount "
         "unmatched"),
    Step("pairing/idle_holds", "listed_items"),
    Step("pairing/summary_holds",
         "filed_legs gateways listed_items payout_sums", only_with="summaries"),
    Step("pairing/amendments", "gateways listed_items reported_lines"),
    Step("pairing/decided_items", "listed_items rulings"),
    Step("pairing/counterparts",
         "decided_items failed_payouts feeds gateways listed_items payout_sums"),
    Step("pairing/opposites", "counterparts decided_items feeds listed_items reported_lines"),
    Step("pairing/set_aside",
         "amendments counterparts idle_holds listed_items opposites summary_holds"),
    Step("pairing/items",
         "listed_items set_aside", only_with="set_aside", otherwise="listed_items"),
    Step("pairing/pairs", "items near_pairs"),
    Step("pairing/paired_verdicts", "items pairs"),
    Step("pairing/gross_items", "bulk_totals items paired_verdicts",
         only_with="an extract", otherwise="items"),
    Step("pairing/comparable", "gross_items items paired_verdicts"),
    Step("pairing/netted_verdicts", "comparable filed_legs"),
    Step("pairing/difference_verdicts", "comparable gateways netted_verdicts"),
    Step("pairing/currency_verdicts", "comparable difference_verdicts netted_verdicts"),
    Step("pairing/compared_verdicts",
         "comparable currency_verdicts difference_verdicts gross_items items netted_verdicts "
         "paired_verdicts"),
    Step("pairing/verdicts", "comparable compared_verdicts feeds gross_items payout_sums"),
    Step("pairing/outcomes", "gross_items known_buckets verdicts"),

    # The checks across references. Each gives its cases in a table of its own
    Step("checks/amounts_by_currency", "", "macro"),
    Step("checks/cases_of", "amounts_by_currency", "macro"),
    Step("checks/decided_of", "rulings", "macro"),
    Step("checks/open_items", "outcomes", "view"),
    Step("checks/item_cases", "cases_of open_items"),
    Step("checks/by_hand", "decided_of item_cases open_items"),
    Step("checks/flows", "bulk_totals by_hand outcomes"),
    Step("checks/over_refunds", "known_buckets outcomes reported_lines"),
    Step("checks/daily_nets", "gateways ledger_totals line_totals payout_sums"),
    Step("checks/balances", "daily_nets line_totals opening_items openings payout_sums statements"),
    Step("checks/running_balances", "balances daily_nets", "view"),
    Step("checks/payout_gaps", "balances line_totals payout_sums running_balances"),
    Step("checks/line_fees", "balances flows", "view"),
    Step("checks/fee_bookings", "gateways outcomes payout_sums payout_windows"),
    Step("checks/unbooked_fees", "fee_bookings line_fees line_totals outcomes"),
    Step("checks/settled_fees", "calendar fee_bookings gateways payout_windows unbooked_fees"),
    Step("checks/placed_fees", "fee_bookings line_fees settled_fees",
         only_with="fee_bookings", otherwise="line_fees"),
    Step("checks/fee_readings", "feeds gateways placed_fees payout_gaps"),
    Step("checks/fee_groups", "fee_readings gateways payout_windows placed_fees running_balances"),
    Step("checks/explained_gaps", "fee_groups open_items payout_gaps"),
    Step("checks/gateway_payouts", "by_hand explained_gaps outcomes payout_gaps"),
    Step("checks/awaited_payouts", "calendar feeds open_items payout_sums"),
    Step("checks/payout_cases", "awaited_payouts gateway_payouts"),
    Step("checks/fee_differences",
         "by_hand calendar explained_gaps fee_groups feeds gateway_payouts gateways item_cases "
         "payout_sums reported_lines"),
    Step("checks/fee_cases", "fee_differences"),
    Step("checks/balance_cases",
         "balances feeds gateway_payouts known_buckets open_items running_balances "
         "stated_balances", only_with="stated_balances"),
    Step("checks/bridge_sums", "balances fee_bookings fee_differences flows gateways settled_fees"),
    Step("checks/opening_cases", "balances bridge_sums"),
    Step("checks/no_unexplained", ""),
    Step("checks/unpaired_holds", "feeds outcomes"),
    Step("checks/unexplained_holds",
         "line_totals reported_lines unpaired_holds",
         only_with="unpaired_holds", otherwise="no_unexplained"),
    Step("conversions/converting_items", "gross_items verdicts"),
    Step("conversions/conversion_halves", "converting_items gross_items"),
    Step("conversions/equal_halves", "", "macro"),
    Step("conversions/conversion_pairs", "conversion_halves converting_items equal_halves"),
    Step("conversions/leftover_halves", "conversion_halves conversion_pairs unique_pairs"),
    Step("conversions/unexplained_conversions",
         "conversion_halves conversion_pairs feeds gateways leftover_halves",
         only_with="converting_items", otherwise="no_unexplained"),
    Step("conversions/conversion_dates", "conversion_halves conversion_pairs"),
    Step("checks/no_cases", "", "view"),
    Step("checks/distant_lines", "outcomes"),
    Step("checks/misdated_pairs",
         "conversion_dates gateways gross_items known_buckets late_parts verdicts",
         only_with="distant_lines", otherwise="no_cases"),
    Step("checks/unexplained", "unexplained_conversions unexplained_holds"),
    Step("checks/unexplained_cases", "unexplained"),
    Step("checks/bridge_parts", "bridge_sums open_items opening_cases unexplained", "view"),
    Step("checks/bank_lines", "bank_rows", only_with="a bank"),
    Step("checks/expected_deposits",
         "calendar failed_payouts gateway_payouts gateways", only_with="a bank"),
    Step("checks/deposits", "bank_lines expected_deposits unique_pairs", only_with="a bank"),
    Step("checks/bank_payouts",
         "bank_lines bank_reach deposits expected_deposits statement_gaps", only_with="a bank"),
    Step("checks/deposit_cases", "bank_payouts gateways", only_with="a bank"),
    Step("checks/stray_deposits",
         "balances bank_lines bank_payouts calendar deposits expected_deposits feeds "
         "gateway_payouts gateways gross_items line_totals verdicts"),
    Step("checks/other_bank_lines", "bank_lines deposits stray_deposits",
         only_with="a bank", otherwise="no_cases"),
    Step("checks/booked_payouts",
         "bank_lines bank_payouts failed_payouts filed_legs gross_items verdicts"),
    Step("checks/misbooked_payouts", "booked_payouts", "view"),
    Step("checks/banked_lines", "bank_lines deposits expected_deposits", only_with="a bank"),
    Step("checks/misdated_fees", "gateways late_parts outcomes reported_lines"),
    Step("checks/raised",
         "balance_cases deposit_cases fee_cases fee_differences item_cases known_buckets "
         "misbooked_payouts misdated_fees misdated_pairs opening_cases other_bank_lines "
         "over_refunds payout_cases unexplained_cases"),

    # Which breaks follow from others
    Step("causes/ranked_breaks", "payout_sums raised"),
    Step("causes/effects", "open_items outcomes ranked_breaks unexplained"),
    Step("causes/traces", "effects gateway_payouts ranked_breaks reported_lines"),
    Step("causes/symptoms", "effects fee_groups line_totals ranked_breaks"),
    Step("causes/no_consequences", "", "view"),
    Step("causes/consequences", "effects gateway_payouts gateways ranked_breaks symptoms traces",
         only_with="ranked_breaks", otherwise="no_consequences"),
    Step("checks/cases", "consequences raised", only_with="consequences", otherwise="raised"),
    Step("checks/proof", "balances bridge_parts cases known_buckets line_totals outcomes", "query"),

    # What a run shows. The views follow people's decisions
    Step("results/payout_facts", "awaited_payouts bank_payouts calendar gateway_payouts"),
    Step("results/lags", "calendar flows"),
    Step("results/fx_residue", "bulk_totals outcomes"),
    Step("results/settled_sums", "flows"),
    Step("results/closing_balances", "balances bridge_sums"),
    Step("results/decided", "cases decided_of"),
    Step("results/line_sums", "outcomes settled_sums", "view"),
    Step("results/bridge", "bridge_parts decided", "view"),
    Step("results/bank_bridge_items", "cases decided payout_facts", "view"),
    Step("results/bank_bridge", "bank_bridge_items", "view"),
    Step("results/payouts", "decided payout_facts", "view"),
    Step("results/buckets", "decided line_sums", "view"),
    Step("results/open_cases", "cases decided", "view"),
    Step("results/blind_spots", "bridge_sums outcomes payout_facts", "query"),
    Step("results/known_breaks", "open_cases", "view"),
    Step("results/case_differences", "amounts_by_currency cases outcomes unexplained", "view"),
    Step("results/worded", "amounts_by_currency cases outcomes unexplained wordings", "macro"),
    Step("results/breaks", "open_cases worded", "view"),
    Step("results/in_transit", "known_buckets open_cases worded", "view"),
    Step("results/entries", "stored_ledger", "view"),
    Step("results/lines", "decided outcomes rounded_pairs stored_settlements", "view"),
    Step("results/bank", "banked_lines decided stored_bank", "view"),
    Step("results/matches", "bulk_pairs entries lines outcomes", "view"),
    Step("results/rounded_outcomes", "calendar", "macro"),
    Step("results/outcomes_with_rounding",
         "outcomes rounded rounded_entries rounded_lines rounded_outcomes", "view"),
    Step("results/explained_items", "outcomes_with_rounding"),
    Step("results/explained_cases", "cases_of explained_items", "view"),
    Step("results/explained", "explained_cases worded", "view"),
    Step("results/bridge_items",
         "bridge bridge_parts calendar cases decided gateways known_buckets outcomes "
         "outcomes_with_rounding payout_facts unexplained", "view"),

    # Alerts
    Step("alerts/stale_feed", "feeds open_cases", "query"),
    Step("alerts/silent_feed", "open_cases quiet_feeds", "query"),
    Step("alerts/future_dated", "ahead_ledger ahead_settlements gateways part_limits", "query"),
    Step("alerts/unused_gateway", "accounts_ever gateways", "query"),
    Step("alerts/fx_drift", "fx_residue line_totals", "query"),
    Step("alerts/old_hold", "gateways outcomes", "query"),
    Step("alerts/unknown_account", "bank_reach gateways", "query"),
    Step("alerts/unbanked_payouts", "booked_payouts"),
    Step("alerts/wrong_bank_account", "gateways payout_entries unbanked_payouts", "query"),
    Step("alerts/mostly_unmatched", "flows", "query"),
    Step("alerts/unmatched_sample", "open_items"),
    Step("alerts/unmatched_entries", "open_items"),
    Step("alerts/wrong_reference", "open_items sampled_entries sampled_lines", "query"),
    Step("alerts/equal_amounts", "sampled_entries sampled_lines", "query"),
    Step("alerts/ledger_gap", "balances daily_nets gateways latest_openings", "query"),
]
# fmt: on
STEPS = {step.name: step for step in _STEPS}
