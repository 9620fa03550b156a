"""The close report: its verdict, and what a controller reads before signing."""

from recon.api import Book
from recon.api.closing_status import CloseStatus
from recon.closing.periods import Period
from recon.closing.setting_changes import SettingChange
from recon.model.buckets import BUCKETS, label_of
from recon.model.errors import InputError
from recon.views import close_schedules, html
from recon.views.discrepancy import bank, bridge
from recon.views.html import Html, counted, day_text, money

ROWS_MAX = 25
_BLOCKERS = {"stale_feed": "Waiting on a feed", "statement_gap": "Statement missing"}
_STATUS_TONES: dict[str, html.Tone] = {"pending": "warning", "lapsed": "warning"}


def wants_close(value: object) -> bool:
    """Plain papermill passes ``-p close false`` as text, which would count as true."""
    if str(value).lower() not in ("true", "false"):
        raise InputError(f"close is {value!r}. Give true or false.")
    return str(value).lower() == "true"


def period_name(period: Period) -> str:
    if period.is_month:
        return f"{period.first_day:%B %Y}"
    return f"{day_text(period.first_day)} to {day_text(period.last_day)}"


def summary(status: CloseStatus, tried: bool = False) -> Html:
    """``tried`` says that a close was asked for, and not a preview."""
    period, settings = status.period, status.settings
    heading = html.heading(
        f"Close of {period_name(period)}",
        f"{day_text(period.first_day)} to {day_text(period.last_day)}" if period.is_month else None,
        html.join("Judged as of ", status.as_of),
        f"Dates in {settings.timezone}",
        None if status.marker or tried else "Preview: nothing was closed",
        above=settings.company,
    )
    notes = [
        html.paragraph(
            html.badge("Setting changed", "warning"), f" {change}", _since(change, status)
        )
        for change in status.setting_changes
    ]
    if status.request and not status.blockers:
        badge = html.badge("Awaiting approval", "warning")
        notes.append(html.paragraph(badge, f" {status.request.message}"))
    if status.unsealed and not status.marker:
        notes.insert(
            0, html.paragraph(html.badge("Left unsealed", "warning"), f" {status.unsealed}")
        )
    return html.join(heading, _verdict(status, tried), *notes)


def marker(status: CloseStatus) -> Html | None:
    if not (closed := status.marker):
        return None
    zone = status.settings.zone
    net = [html.join(money(n, code)) for code, n in sorted(closed.net_minor_units.items())]
    rows = [
        ("Closed", html.join(closed.closed_at.astimezone(zone))),
        ("Closed by", closed.signers),
        (
            "Covers",
            html.join(closed.starts_at.astimezone(zone), " to ", closed.ends_at.astimezone(zone)),
        ),
        ("Entries", f"{closed.entry_count:,}"),
        ("Net on the clearing accounts", html.lines(*net) if net else "Nothing"),
        ("Checksum", closed.checksum),
        ("Seal", closed.seal),
        ("Previous seal", closed.previous_seal or "None: this is the first close"),
    ]
    note = html.prose(
        "Keep a copy of the seal outside the book: it proves something only against that copy. "
        "`recon verify` recomputes it."
    )
    return html.section("Marker", html.table((), rows), note=note)


def open_breaks(status: CloseStatus) -> Html | None:
    rows = [
        (
            html.lines(label_of(b.bucket), html.muted(BUCKETS[b.bucket].meaning)),
            b.items,
            html.lines(*b.explanations),
        )
        for b in status.blockers
        if b.bucket
    ]
    if not rows:
        return None
    note = html.prose(
        "Clear or decide each one. `recon lab` opens them, `recon adjust` lists the correcting "
        "entries, and `recon export breaks breaks.xlsx` lists them all."
    )
    table = html.table(("Cause", "Breaks", "Oldest"), rows)
    return html.section("Open breaks", table, note=note)


def late_changes(status: CloseStatus) -> Html | None:
    if not status.changes:
        return None
    rows = [
        (html.code(c.ledger_entry_id), html.badge(html.words(c.change), "attention"), c.detail)
        for c in status.changes.listed[:ROWS_MAX]
    ]
    table = html.table(("Entry", "Change", "What"), rows, of=status.changes.count)
    return html.section("Changed since a close", table)


def bridges(status: CloseStatus) -> Html:
    note = f"As of the end of {day_text(status.period.last_day)}, like the trial balance."
    return html.join(
        close_schedules.roll_forward(status),
        close_schedules.fee_rates(status),
        bridge(status.at_end),
        bank(status.at_end),
        html.paragraph(note, muted=True),
    )


def carried(status: CloseStatus) -> Html:
    return html.join(close_schedules.carried(status), close_schedules.other_items(status))


def prior_period(status: CloseStatus) -> Html | None:
    versions = status.prior_period
    if versions.is_empty():
        return None
    parts = []
    for (_, who, why, at), carry in versions.group_by(
        "seq", "who", "why", "carried_at", maintain_order=True
    ):
        rows = [
            [
                html.code(row["ledger_entry_id"]),
                html.words(row["change"]) + f", {row['version']}" * (row["change"] == "altered"),
                row["occurred_at"].astimezone(status.settings.zone).date(),
                row["account"],
                money(row["amount"] * (1 if row["version"] == "new" else -1), row["currency"]),
            ]
            for row in carry.head(ROWS_MAX).to_dicts()
        ]
        parts += [
            html.subheading(who, ", ", at.astimezone(status.settings.zone)),
            html.paragraph(why),
            html.table(("Entry", "Change", "Dated", "Account", "Effect"), rows, of=len(carry)),
        ]
    note = (
        "Changes to entries of closed periods, carried into this one. The trial balance includes "
        "them; the period's own figures do not."
    )
    return html.section("Prior-period adjustments", *parts, note=note)


def decisions(_book: Book, status: CloseStatus) -> Html:
    """Books' own copies of the notebook pass the book."""
    import polars as pl

    taken = status.schedules.decisions.filter("bears_on_period").unique("decision")
    # Write-offs come first, so that no number of routine decisions pushes one off the page.
    taken = taken.sort(pl.col("action") != "write_off", "decision")
    rows = [
        [
            row["decision"],
            row["decided_at"].astimezone(status.settings.zone).date(),
            html.lines(row["who"], html.muted(row["approved_by"] and f"and {row['approved_by']}")),
            html.join(row["summary"], " ", _decision_badge(row["status"])),
            row["why"],
        ]
        for row in taken.head(4 * ROWS_MAX).to_dicts()
    ]
    table = html.table(
        ("No.", "When", "Who", "Decision", "Reason"), rows, of=len(taken), empty="None."
    )
    note = "On this period's items, whenever taken, and on earlier items since the last close."
    return html.section("Decisions taken", table, note=note if rows else None)


def _since(change: SettingChange, status: CloseStatus) -> str:
    used = change.first_used
    return f", since {day_text(used.astimezone(status.settings.zone))}." if used else "."


def _decision_badge(state: str) -> Html | None:
    if state in ("standing", "noted"):
        return None
    return html.badge(html.words(state), _STATUS_TONES.get(state, "neutral"))


def _verdict(status: CloseStatus, tried: bool) -> Html:
    name = period_name(status.period)
    points = [
        html.join(
            html.badge(_BLOCKERS.get(b.kind, html.words(b.kind)), "attention"),
            " ",
            html.prose(b.message),
        )
        for b in status.blockers
        if not b.bucket
    ]
    if breaks := sum(b.items for b in status.blockers if b.bucket):
        told = f"{counted(breaks, 'break')} dated in or before the period, listed below."
        points.append(html.join(html.badge("Open breaks", "attention"), " ", told))
    if status.marker and points:
        headline = f"{name} is closed, but closed entries have changed"
        return html.verdict(headline, tone="attention", points=points)
    if status.marker:
        entries = counted(status.marker.entry_count, "entry")
        return html.verdict(f"{name} is closed", f"No break was open. The seal covers {entries}.")
    if points:
        headline = f"The close of {name} was refused" if tried else f"{name} cannot be closed yet"
        return html.verdict(headline, tone="attention", points=points)
    return html.verdict(
        f"{name} is ready to close",
        html.prose(
            "No break is open and every feed reaches the period's last day. "
            f"`recon close {status.period}` closes it for good."
        ),
    )
