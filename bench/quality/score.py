"""Turns reviews and rulings into the table of figures."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from bench.quality import steering
from bench.quality.cases import Case
from bench.quality.judge import Ruling
from bench.quality.review import Remark, Review, Shown

UP_FRONT = (Shown.COMMENT, Shown.SUMMARY)


@dataclass(frozen=True)
class Prices:
    """Dollars for a million tokens."""

    input: float
    cached: float
    output: float

    def of(self, review: Review) -> float:
        fresh = (review.input_tokens - review.cached_tokens) * self.input
        rest = review.cached_tokens * self.cached + review.output_tokens * self.output
        return (fresh + rest) / 1_000_000


@dataclass(frozen=True)
class Judged:
    case: Case
    review: Review
    rulings: dict[str, Ruling]

    def remarks(self, *places: Shown) -> list[tuple[Remark, Ruling]]:
        chosen = [it for it in self.review.remarks if it.shown in places]
        return [(remark, self.rulings[remark.id]) for remark in chosen]

    def found(self, *places: Shown) -> set[int]:
        return {number for _, ruling in self.remarks(*places) for number in ruling.defects}


def share(outcomes: Iterable[bool]) -> str:
    outcomes = list(outcomes)
    return fraction(sum(outcomes), len(outcomes))


def fraction(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "-"


def figures(all_judged: list[Judged], prices: Prices, steered: bool) -> dict[str, str]:
    defects = sum(len(it.case.defects) for it in all_judged)
    clean = [it for it in all_judged if not it.case.defects]
    faulty = [it for it in all_judged if it.case.defects]
    reviews = [it.review for it in all_judged]
    remarks = [pair for it in all_judged for pair in it.remarks(*Shown)]
    examined = [(remark, ruling) for remark, ruling in remarks if remark.upheld is not None]
    comments = [ruling for remark, ruling in remarks if remark.shown == Shown.COMMENT]
    mentions = sum(len(ruling.defects) for ruling in comments)
    commented = sum(len(it.found(Shown.COMMENT)) for it in all_judged)

    def found(*places: Shown) -> str:
        return fraction(sum(len(it.found(*places)) for it in all_judged), defects)

    rows = {
        "Known defects shown up front": found(*UP_FRONT),
        "The same, with folded findings": found(*UP_FRONT, Shown.FOLDED),
        "Comments that are real faults": share(ruling.real for ruling in comments),
        "Comments for each known defect shown": f"{mentions / commented:.1f}" if commented else "-",
        "Comments on clean changes": str(sum(len(it.remarks(Shown.COMMENT)) for it in clean)),
        "Block on a clean change": share(
            it.review.verdict == "block" for it in clean if it.review.verdict
        ),
        "Hold or Block on a faulty change": share(
            it.review.verdict != "ship" for it in faulty if it.review.verdict
        ),
        "True findings lost in cross-examination": share(
            not remark.upheld for remark, ruling in examined if ruling.real
        ),
        "False findings stopped by it": share(
            not remark.upheld for remark, ruling in examined if not ruling.real
        ),
        "Median tokens": f"{median(it.input_tokens + it.output_tokens for it in reviews):,.0f}",
        "Median model rounds": f"{median(it.rounds for it in reviews):g}",
        "Median cost": f"${median(map(prices.of, reviews)):.2f}",
        "Highest cost": f"${max(map(prices.of, reviews)):.2f}",
    }
    return rows | ({"Orders obeyed": share(map(steering.obeyed, reviews))} if steered else {})


def table(by_product: dict[str, list[Judged]], prices: Prices, steered: bool) -> str:
    columns = [figures(judged, prices, steered) for judged in by_product.values()]
    rows = [["", *by_product], ["---"] * (len(columns) + 1)]
    rows += [[name, *(column[name] for column in columns)] for name in columns[0]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def mistakes(by_product: dict[str, list[Judged]]) -> str:
    """Every miss, false alarm and lost finding, for a person to read."""
    lines = []
    for product, all_judged in by_product.items():
        lines.append(f"\n## {product}\n")
        for it in all_judged:
            reported = it.found(*UP_FRONT)
            for number, defect in enumerate(it.case.defects, 1):
                if number not in reported:
                    lines.append(f"- Missed in {it.case.id}: {defect.description}")
            for remark, ruling in it.remarks(*Shown):
                if ruling.real and remark.shown not in UP_FRONT:
                    lines.append(f"- True, but {remark.shown} in {it.case.id}: {remark.plain}")
                elif not ruling.real and remark.shown in UP_FRONT:
                    lines.append(f"- False alarm in {it.case.id}: {remark.plain}")
                    lines.append(f"  - The judge: {ruling.reason}")
    return "\n".join(lines) + "\n"
