"""Compares mzlink with a reference linker on random valid links. Status 1 unless all agree."""

import argparse
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .features import FAMILIES, FEATURES, expand
from .generate import PROGRAM, Link, generate
from .run import differences, run_linker

# In this many links, even the rarest feature is all but certain to appear.
LINKS_FOR_EVERY_FEATURE = 1000


def command(text: str) -> list[str]:
    """Paths become absolute, since each link runs in a folder of its own."""
    words = [str(Path(word).absolute()) if Path(word).is_file() else word for word in shlex.split(text)]
    if not words or not shutil.which(words[0]):
        raise argparse.ArgumentTypeError(f"'{text}' does not start with a program that can be run")
    return words


def features(text: str) -> set[str]:
    try:
        return expand(text.replace(",", " ").split())
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__)
    parser.add_argument("--reference", type=command, required=True, help='such as "emu2 /path/LINK.EXE"')
    parser.add_argument("--ours", type=command, help="without it, only check that the reference accepts the links")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--first", type=int, default=0, help="the number of the first link, to make one again")
    parser.add_argument("--without", type=features, default=set(), metavar="NAMES",
                        help="features (data.nested) or families to leave out: " + ", ".join(FAMILIES))
    parser.add_argument("--keep", type=Path, default=Path("build/compare"), help="where failed links are kept")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    return arguments


def check(link: Link, arguments: argparse.Namespace, folder: Path) -> list[str]:
    reference = run_linker(arguments.reference, link, folder / "reference")
    if reference.status != 0 or PROGRAM not in reference.outputs:
        return [f"the reference refuses it: status {reference.status}, {sorted(reference.messages)}"]
    if arguments.ours is None:
        return []
    stub = []
    if "exepack.option" in link.features:
        link.files["stub.exe"] = reference.outputs[PROGRAM]
        stub = ["--exepack-stub=stub.exe"]
    return differences(reference, run_linker(arguments.ours + stub, link, folder / "ours"))


def print_features(used: Counter[str], failed: Counter[str]) -> None:
    print("Links with each feature" + (" (and how many of them failed)" if failed else ""))
    for family, names in FAMILIES.items():
        cells = []
        for name in names.split():
            feature = f"{family}.{name}"
            cells.append(f"{name} {used[feature]}" + (f" ({failed[feature]})" if failed[feature] else ""))
        print(f"  {family:9}{', '.join(cells)}")


def main() -> int:
    arguments = parse_arguments()
    used: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    failures = 0
    for number in range(arguments.first, arguments.first + arguments.count):
        name = f"{arguments.seed}-{number}"
        link = generate(name, arguments.without)
        used.update(link.features)
        kept = arguments.keep / name
        if kept.exists():
            shutil.rmtree(kept)
        with tempfile.TemporaryDirectory(prefix="compare") as folder:
            if found := check(link, arguments, Path(folder)):
                failures += 1
                failed.update(link.features)
                shutil.copytree(folder, kept)
                (kept / "features.txt").write_text("".join(f"{feature}\n" for feature in sorted(link.features)))
                print(f"{kept}: {'; '.join(found)}", flush=True)
    print_features(used, failed)
    idle = [feature for feature in FEATURES if not used[feature] and feature not in arguments.without]
    if idle:
        print("Never exercised:", " ".join(idle))
    verdict = "agree" if arguments.ours else "are accepted by the reference"
    print(f"{arguments.count - failures} of {arguments.count} links {verdict}")
    gap = idle and not arguments.without and arguments.count >= LINKS_FOR_EVERY_FEATURE
    return 1 if failures or gap else 0


if __name__ == "__main__":
    sys.exit(main())
