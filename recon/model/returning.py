"""How an adjustment's reference travels through a ledger that keeps nothing but its memo."""

MARKED_REFERENCE = r"recon-ref:\[(.+)\]"


def marked(reference: str) -> str:
    return f"recon-ref:[{reference}]"
