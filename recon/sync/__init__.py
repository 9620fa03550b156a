"""The nightly job: fetch what is new, ingest it, run, report and notify."""
