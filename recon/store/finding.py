"""Find stored rows by any id or reference, through the indexes."""

from recon.model.sql import Steps
from recon.store import indexes
from recon.store.tables import Tables

_steps = Steps(__file__)


class Finder:
    """Tables ``found_entries`` and ``found_lines`` hold the rows of all that was sought so far.

    Those are the rows that have it as an id or reference, as whole transactions and with their
    corrections. Hashes only nominate them, so whoever reads them must go by their text.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        indexes.index_view(tables, "ledger", "finder_legs")
        indexes.index_view(tables, "settlements", "finder_lines")
        tables.rows("ledger", "no_entries", [])
        tables.rows("settlements", "no_lines", [])
        _steps.run(tables.con, "finding/nothing")

    def seek(self, texts: str) -> None:
        """``texts`` is a view of one column."""
        con = self._tables.con
        if not _steps.value(con, "finding/unsought", texts=texts):
            return
        indexes.hash_texts(con, "unsought", "unsought_hashes")
        _steps.run(con, "finding/nominated")
        self._tables.fetch("ledger", "nominated_entries", "fetched_entries")
        self._tables.fetch("settlements", "nominated_lines", "fetched_lines")
        _steps.run(con, "finding/found")
