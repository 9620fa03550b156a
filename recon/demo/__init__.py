"""A seeded company with known faults, for the demo, the tests and the benchmarks."""

from recon.demo.company import FAULTS, Company, benchmark_company
from recon.demo.generator import Balance, Generated, Planted, generate

__all__ = ["FAULTS", "Balance", "Company", "Generated", "Planted", "benchmark_company", "generate"]
