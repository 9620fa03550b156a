"""The journal and the Parquet files: what a book holds, as of any moment."""
