"""Makes the invented payment files that docs/guides/spend.md works on.

They have what real ones have: headers that change, amounts as text, credits, and a supplier that one
ledger knows only by its initials.
"""

import csv
import runpy
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = {
    "2026-01": ["Date", "Supplier", "Expense Type", "Amount"],
    "2026-02": ["Date", "Supplier", "Expense Type", "Amount"],
    "2026-03": ["Date", "Vendor Name", "Expense_Type", "Net Amount (£)"],
}
EXPENSES = ["Works", "Supplies", "Services", "Premises"]

registry = runpy.run_path(str(HERE.parents[2] / "python" / "onefold" / "example.py"))["Registry"](600, 3)
random = registry.random


def payments():
    """Yields the month, the supplier's name and the amount of each payment."""
    for firm in (firm for _ in range(150) for firm in registry.group()):
        usual = random.lognormvariate(8, 1.3)
        for _ in range(min(12, int(2 * random.paretovariate(1.4)) - 1)):
            amount = usual * random.lognormvariate(0, 0.7) * (-0.3 if registry.odds(0.03) else 1)
            yield random.choice([*HEADERS]), registry.record(firm)["name"], amount
    for month, name in zip(HEADERS, ["Wexmoor Revenue and Customs Office"] * 2 + ["WRCO"], strict=True):
        yield month, name, random.uniform(2e5, 3e5)


def written(amount):
    return f"£{amount:,.2f}" if amount >= 0 else f"(£{-amount:,.2f})"


if __name__ == "__main__":
    rows = {month: [] for month in HEADERS}
    for month, name, amount in payments():
        rows[month].append(
            [f"{month}-{random.randint(1, 28):02}", name, random.choice(EXPENSES), written(amount)]
        )
    (HERE / "payments").mkdir(exist_ok=True)
    for month, header in HEADERS.items():
        with open(HERE / "payments" / f"{month}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([header, *sorted(rows[month])])
