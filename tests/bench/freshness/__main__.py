"""Measures labels against formatters, seeded changes and real histories.

make bench-freshness ARGS="--projects development --only Go Rust --show"
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from difflib import SequenceMatcher
from functools import partial
from itertools import islice

from devtwin.evidence.syntax.symbols import spans_of
from tests.bench.freshness import formatters, histories, seeds
from tests.bench.freshness.downloads import downloaded
from tests.bench.freshness.projects import DATA, PROJECTS, Origin, sample, sources

PARTS = ("formatters", "seeds", "histories")
DEVELOPMENT, HELD_OUT = "development", "held-out"
#: Each column's title and count, and the count that it is a share of.
_COLUMNS = (
    ("Formatted", "formatted", None),
    ("Text changed", "text changed", None),
    ("Flagged", "flagged", "formatted"),
    ("Seeded", "seeded", None),
    ("Missed", "seed missed", "seeded"),
    ("Changed", "changed", None),
    ("Missed", "missed", "changed"),
    ("Unchanged", "unchanged", None),
    ("False alarms", "false alarm", "unchanged"),
    ("Uncitable", "uncitable", None),
)


def shown(project, fault, source, before, after, edited=()):
    """With the first words that differ, since white space would hide them."""

    def words(files, path):
        if not (text := files.text(path)):
            return []
        spans = [(0, text.line_count)] if edited else spans_of(path, text, source.symbol)
        code = b"\n".join(line for span in spans for line in text.part(span))
        return re.findall(r"\w+|\S", code.decode(errors="replace"))

    said = f"  {fault}: {source} ({project.name})\n"
    for path in edited or [source.path]:
        old, new = words(before, path), words(after, path)
        for group in islice(SequenceMatcher(None, old, new).get_grouped_opcodes(5), 4):
            (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
            said += f"    - {' '.join(old[old_start:old_end]):.120}\n"
            said += f"    + {' '.join(new[new_start:new_end]):.120}\n"
    sys.stderr.write(said)


def measure(args, project):
    show = partial(shown, project) if args.show else lambda *_: None
    download, size, language = (
        downloaded(project, args.cache),
        args.kilobytes * 1000,
        project.language,
    )
    if project.origin == Origin.GIT:
        return histories.measure(download, size, args.functions, show)
    files, counts = sources(download.files()), Counter()
    if "formatters" in args.parts:
        counts += formatters.measure(language, files, sample(files, size), show)
    if "seeds" in args.parts and language not in DATA:
        counts += seeds.measure(language, files, args.seeds, show)
    return counts


def row(*cells):
    return f"| {' | '.join(cells)} |"


def cells_of(counts):
    for _, key, whole in _COLUMNS:
        share = f" ({counts[key] / counts[whole]:.2%})" if whole and counts[key] else ""
        is_measured = counts[whole or key] or key == "uncitable"
        yield f"{counts[key]:,}{share}" if is_measured else "-"


def print_table(titles, rows):
    print(row("Language", *titles), "|---|" + "--:|" * len(titles), sep="\n")
    print(*(row(name, *cells) for name, cells in rows.items()), "", sep="\n")


def passes(counts):
    return (
        counts["flagged"] <= 0.005 * counts["formatted"]
        and counts["false alarm"] <= 0.01 * counts["unchanged"]
        and not (counts["seed missed"] or counts["missed"])
    )


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", default=".tools/freshness", help="where downloads are kept")
    parser.add_argument("--projects", choices=(DEVELOPMENT, HELD_OUT), help="default: both")
    parser.add_argument("--only", nargs="+", help="languages or projects' names")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--kilobytes", type=int, default=60, help="of files in each sample")
    parser.add_argument("--seeds", type=int, default=6, help="of each kind in each package")
    parser.add_argument("--functions", type=int, default=50, help="in each stretch of history")
    parser.add_argument("--show", action="store_true", help="list each wrong label")
    return parser.parse_args()


def group_of(project):
    return HELD_OUT if project.is_held_out else DEVELOPMENT


def is_chosen(args, project):
    parts = {"histories"} if project.origin == Origin.GIT else {"formatters", "seeds"}
    return (
        args.projects in (None, group_of(project))
        and (not args.only or {project.language, project.name} & set(args.only))
        and parts & set(args.parts)
    )


def main():
    args = arguments()
    chosen = [project for project in PROJECTS if is_chosen(args, project)]
    if lacking := set().union(*(formatters.lacking(each.language) for each in chosen)):
        print("Not on PATH, so left out:", ", ".join(sorted(lacking)), end="\n\n")
    for project in chosen:
        downloaded(project, args.cache)
    languages, groups = defaultdict(Counter), defaultdict(Counter)
    with ProcessPoolExecutor() as pool:
        for project, counts in zip(chosen, pool.map(partial(measure, args), chosen), strict=True):
            print(row(str(project), *cells_of(counts)), file=sys.stderr)
            languages[project.language] += counts
            groups[group_of(project).capitalize()] += counts
    total = sum(groups.values(), Counter())
    rows = {**languages, **groups, "All": total}
    print_table([title for title, *_ in _COLUMNS], {k: cells_of(v) for k, v in rows.items()})
    kinds = {k: [str(v[kind]) for kind in seeds.KINDS] for k, v in rows.items() if v["seeded"]}
    print_table([kind.capitalize() for kind in seeds.KINDS], kinds)
    print("Functions in histories that the oracle could not judge:", total["undecided"])
    sys.exit(not all(map(passes, groups.values())))


if __name__ == "__main__":
    main()
