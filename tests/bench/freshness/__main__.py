"""Measures labels against formatters, seeded changes and real histories.

make bench-freshness ARGS="--only Go Rust --show"
"""

import argparse
import difflib
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from devtwin.evidence.syntax.symbols import spans_of
from tests.bench.freshness import formatters, histories, seeds
from tests.bench.freshness.projects import DATA, PROJECTS, History, sample, sources

PARTS = ("formatters", "seeds", "histories")
_HEAD = (
    "| Language | Formatted | Text changed | Flagged | Seeded | Missed "
    "| Changed | Missed | Unchanged | False alarms |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
)


def shown(fault, source, before, after, edited=()):
    def lines(files, path):
        text = files.text(path)
        spans = spans_of(path, text, source.symbol) if text and not edited else []
        span = spans[0] if spans else (0, text.line_count if edited else 0)
        return [line.decode(errors="replace") for line in text.part(span)] if text else []

    said = f"  {fault}: {source}\n"
    for path in edited or [source.path]:
        diff = difflib.unified_diff(lines(before, path), lines(after, path), lineterm="", n=0)
        said += "".join(f"    {line}\n" for line in list(diff)[2:14])
    sys.stderr.write(said)


def measure(args, project):
    history, counts = History(project, args.clones), {}
    show = shown if args.show else lambda *_: None
    every = sources(history.files(project.commit))
    files = sample(every, args.kilobytes * 1000)
    if "formatters" in args.parts:
        counts["formatters"] = formatters.measure(project.language, every, files, show)
    if "seeds" in args.parts and project.language not in DATA:
        counts["seeds"] = seeds.measure(project.language, every, files, args.seeds, show)
    if "histories" in args.parts and project.language not in DATA:
        counts["histories"] = histories.measure(
            history, args.kilobytes * 1000, args.functions, show
        )
    return Counter({(part, key): n for part, each in counts.items() for key, n in each.items()})


def row(name, counts):
    def share(part, key, whole):
        number, total = counts[part, key], counts[part, whole]
        return f"{number:,} ({number / total:.2%})" if number else "0"

    cells = [
        name,
        f"{counts['formatters', 'symbols']:,}",
        f"{counts['formatters', 'reformatted']:,}",
    ]
    cells += [share("formatters", "flagged", "symbols")]
    cells[1:] = cells[1:] if counts["formatters", "symbols"] else ["-"] * 3
    for part, whole, key in (
        ("seeds", "seeded", "missed"),
        ("histories", "changed", "missed"),
        ("histories", "unchanged", "false alarm"),
    ):
        cells += (
            [f"{counts[part, whole]:,}", share(part, key, whole)] if counts[part, whole] else "--"
        )
    return f"| {' | '.join(cells)} |"


def passes(counts):
    return (
        counts["formatters", "flagged"] <= 0.005 * counts["formatters", "symbols"]
        and counts["histories", "false alarm"] <= 0.01 * counts["histories", "unchanged"]
        and not (counts["seeds", "missed"] or counts["histories", "missed"])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", default=".tools/clones", help="where OWNER/NAME is, or is put")
    parser.add_argument("--only", nargs="+", help="languages or OWNER/NAME")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--no-held-out", action="store_true", help="for work on the rules")
    parser.add_argument("--kilobytes", type=int, default=50, help="of files in each sample")
    parser.add_argument("--seeds", type=int, default=6, help="of each kind in each project")
    parser.add_argument("--functions", type=int, default=50, help="in each stretch of history")
    parser.add_argument("--show", action="store_true", help="list each wrong label")
    args = parser.parse_args()
    by_language, held_out = defaultdict(Counter), Counter()
    chosen = [p for p in PROJECTS if not args.only or {p.language, p.name} & set(args.only)]
    chosen = [each for each in chosen if not (each.is_held_out and args.no_held_out)]
    for project in chosen:
        History(project, args.clones)
    with ProcessPoolExecutor() as pool:
        for project, counts in zip(chosen, pool.map(partial(measure, args), chosen), strict=True):
            print(row(f"{project.language}: {project.name}", counts), file=sys.stderr)
            by_language[project.language] += counts
            held_out += counts if project.is_held_out else Counter()
    total = sum(by_language.values(), Counter())
    rows = {**by_language, "All": total, "Held out": held_out}
    print(_HEAD, *(row(name, counts) for name, counts in rows.items()), sep="\n")
    kinds = {
        key: n
        for (part, key), n in total.items()
        if part == "seeds" and key not in ("seeded", "missed", "refused")
    }
    print("\nSeeded:", ", ".join(f"{kind} {number}" for kind, number in kinds.items()))
    print("Could not be cited by name:", sum(total[part, "refused"] for part in PARTS))
    sys.exit(not passes(total))


if __name__ == "__main__":
    main()
