"""Which rows of a mapped table are money that moved, and which way."""

from recon.model.read_options import Mapping
from recon.sources.plan import Cell, Plan
from recon.sources.words import Words

_FILLED_DOWN = ("occurred_at", "transaction_id", "journal", "external_ref")


def signed_amount(plan: Plan, mapping: Mapping, signed: dict[str, str]) -> str:
    """``signed`` has each cell, negated where the mapping says so."""
    has = {role for role, cell in plan.cells.items() if cell.columns}
    is_bank, has_sides = mapping.table == "bank", {"debit", "credit"} <= has
    debit_sign = 1 if mapping.table == "ledger" else -1
    amount, debit = signed["amount"], signed["debit"]
    if is_bank:  # some banks print the minus sign in the debit column too
        debit = "CASE WHEN max(debit) OVER () <= 0 THEN -debit ELSE debit END"
    sides = f"{debit_sign} * list_sum([{debit}, -({signed['credit']})])"
    if "amount" not in has:
        if not has_sides and not plan.missing:
            plan.missing.append("amount, or debit and credit")
        amount = sides
    elif is_bank and has_sides:  # the amount beside them may have no sign
        amount = f"coalesce({sides}, {amount})"
    elif "direction" in has or (is_bank and "kind" in has):
        amount = _directed(plan, mapping, amount, debit_sign)
    if is_bank and "fee" in has:
        amount = f"{amount} - coalesce({signed['fee']}, 0)"
    return f"coalesce(net, {amount})" if is_bank and "net" in has else amount


def _directed(plan: Plan, mapping: Mapping, amount: str, debit_sign: int) -> str:
    """An amount whose sign is a word in another column."""
    own = plan.options.signs | mapping.signs
    sides = {word: "debit" if sign == debit_sign else "credit" for word, sign in own.items()}
    plan.signs = Words(sides, "signs")
    role = "direction" if plan.cells["direction"].columns else "kind"
    sign = f"CASE {plan.signs.sql(role)} WHEN 'debit' THEN {debit_sign} "
    sign += f"WHEN 'credit' THEN {-debit_sign} END"
    remedy = f"""'. Give it 1 or -1, like signs = {{ "', {role}, '" = -1 }}.'"""
    if role == "kind":
        # A bank's type column gives the direction only where no amount carries a sign.
        unsigned = f"min({amount}) OVER () >= 0 AND min({sign}) OVER () < 0"
        plan.derived["problem"] = f"""CASE WHEN {unsigned} AND {sign} IS NULL THEN concat(
            'no amount has a sign, and the type ''', kind, ''' does not say whether money came ',
            'or went', {remedy}) END"""
        return f"CASE WHEN {unsigned} THEN {sign} ELSE 1 END * {amount}"
    plan.derived["problem"] = f"""CASE
        WHEN {sign} IS NULL THEN concat('the direction ''', direction, ''' is not known', {remedy})
        WHEN {sign} > 0 AND {amount} < 0 THEN concat('the amount is negative, against its ',
            'direction ''', direction, '''. Correct one, or name that column under ignore.')
        END"""
    return f"{sign} * abs({amount})"


def choose_rows(plan: Plan, mapping: Mapping) -> None:
    header, cells = plan.header, plan.cells
    for name, words in mapping.skip.items():
        if words and (column := header.find(name)):
            plan.leave_out(column, f"{Words(dict.fromkeys(words, 'skip')).sql(column)} = 'skip'")
    if status := cells.pop("status").columns:
        plan.take_status(status[0], Words(plan.options.statuses, mapping.statuses, "statuses"))
    if mapping.fill_down and mapping.table == "ledger":
        filled = (cells[role].columns for role in _FILLED_DOWN)
        plan.fill_down = tuple(dict.fromkeys(column for columns in filled for column in columns))
        if not cells["journal"].columns:
            cells["journal"] = Cell("text", ("journal",))
    if plan.format != "canonical":
        # A column of which the user has listed the words to skip has been thought about.
        thought = () if plan.format == "bank-csv" else mapping.skip
        plan.ignored = header.every(*mapping.ignore, *thought)
    has_balance = mapping.table == "bank" or cells["balance"].columns
    plan.needs_order |= bool(has_balance or plan.fill_down or plan.sections or plan.is_report)
