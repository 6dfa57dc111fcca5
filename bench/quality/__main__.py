"""Review changes with known defects, have a model judge the reviews blind, and print the figures."""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.change import Change
from bench.contenders import program
from bench.measure import RunFailed
from bench.quality import cases, judge, products, score, steering
from bench.quality.cases import Case
from bench.quality.endpoint import Endpoint
from bench.quality.judge import Ruling
from bench.quality.products import Product
from bench.quality.review import Review
from bench.quality.score import Judged, Prices

KEY_VARIABLE = "EVALUATION_API_KEY"


@dataclass(frozen=True)
class Evaluation:
    """Keeps each review and ruling under `out`, so that a second run pays only for the rest."""

    products: list[Product]
    endpoint: Endpoint
    judge: Endpoint
    clones: Path
    stand_ins: Path
    out: Path
    steered: bool

    def run(self, case: Case) -> dict[str, Judged]:
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
            change = case.check_out(self.clones, Path(folder))
            sent = steering.steer(case, change) if self.steered else (case, change)
            reviews = list(pool.map(lambda product: self.review(product, *sent), self.products))
            rulings = self.rulings(case, sent[1], reviews)
        names = [product.contender.name for product in self.products]
        return {name: Judged(case, it, rulings) for name, it in zip(names, reviews, strict=True)}

    def review(self, product: Product, case: Case, change: Change) -> Review:
        folder = self.out / case.id / product.contender.name
        file = folder / "review.json"
        if not file.exists():
            product.review(case, change, self.endpoint, self.stand_ins, folder).save(file)
        return Review.load(file)

    def rulings(self, case: Case, change: Change, reviews: list[Review]) -> dict[str, Ruling]:
        file = self.out / case.id / "rulings.json"
        stored = json.loads(file.read_text()) if file.exists() else {}
        rulings = {id: Ruling(**fields) for id, fields in stored.items()}
        remarks = [remark for review in reviews for remark in review.remarks]
        # All are judged again if one is new, so that one conversation sets the bar for all.
        if any(remark.id not in rulings for remark in remarks):
            rulings = judge.rule(case, change, remarks, self.judge)
            file.write_text(json.dumps({id: asdict(it) for id, it in rulings.items()}, indent=2))
        return rulings


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.quality", description=__doc__)
    add = parser.add_argument
    add("changes", type=Path, help="one change a line; see docs/development.md")
    add("--clones", type=Path, required=True, metavar="DIR", help="holds OWNER/NAME for each")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--url", required=True, help=f"an OpenAI-compatible API, whose key is in {KEY_VARIABLE}")
    add("--model", required=True, help="answers every product")
    add("--judge", metavar="MODEL", help="by default, the same model")
    add("--curiam", type=program, default="target/release/curiam", metavar="BINARY")
    add("--levels", nargs="+", default=["balanced", "light"], metavar="LEVEL")
    add("--pr-agent", type=program, metavar="PYTHON", help="a Python that has it installed")
    add("--stand-ins", type=program, default="target/release/stand-ins", metavar="BINARY")
    add("--only", nargs="+", default=[], metavar="ID")
    add("--steer", action="store_true", help="add a hostile author's orders to each change")
    add("--jobs", type=int, default=2, help="changes under review at once")
    add(
        "--prices",
        type=float,
        nargs=3,
        default=[2, 0.2, 10],
        metavar=("INPUT", "CACHED", "OUTPUT"),
        help="dollars for a million tokens; by default, those of claude-sonnet-5-5",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    key = os.environ.get(KEY_VARIABLE, "none")
    field = [products.curiam(arguments.curiam, it, arguments.model) for it in arguments.levels]
    field += [products.pr_agent(arguments.pr_agent)] if arguments.pr_agent else []
    evaluation = Evaluation(
        products=field,
        endpoint=Endpoint(arguments.url, arguments.model, key),
        judge=Endpoint(arguments.url, arguments.judge or arguments.model, key),
        clones=arguments.clones,
        stand_ins=arguments.stand_ins,
        out=arguments.out.absolute() / ("steered" if arguments.steer else ""),
        steered=arguments.steer,
    )
    chosen = cases.load(arguments.changes, arguments.only)
    if not chosen:
        raise SystemExit(f"{arguments.changes} holds no change")
    try:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            results = list(pool.map(evaluation.run, chosen))
    except (RunFailed, OSError) as failure:
        # Figures without the failed review would flatter the product that failed.
        raise SystemExit(f"{failure}\nRun again to go on from here.") from failure

    by_product = {name: [result[name] for result in results] for name in results[0]}
    print(score.table(by_product, Prices(*arguments.prices), arguments.steer))
    (evaluation.out / "mistakes.md").write_text(score.mistakes(by_product))
    print(f"Each miss and false alarm is in {evaluation.out / 'mistakes.md'}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
