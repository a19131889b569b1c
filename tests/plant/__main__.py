"""Plants one fault at a time at each public procedure that another object calls, and links with --check."""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .faults import Disassembly, Fault, return_faults, save_faults
from .objects import Module, Segment, read_module


class Job:
    """A case folder, copied so that its objects can be changed."""

    def __init__(self, link: Path, folder: Path, work: Path) -> None:
        self.link, self.case = link, json.loads((folder / "case.json").read_text())
        self.root = Path(shutil.copytree(folder / "in", work / folder.name, copy_function=shutil.copyfile))

    def check(self) -> str:
        done = subprocess.run([self.link, "--check", *self.case["args"].split()], env=self.case.get("env", {}),
                              cwd=self.root / self.case.get("cwd", ""), input=self.case.get("stdin", "").encode(),
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        return str(done.stdout, "latin-1")

    def check_with(self, path: Path, segment: Segment, fault: Fault) -> str:
        original = path.read_bytes()
        changed = bytearray(original)
        for offset, byte in fault.patches.items():
            changed[segment.file_offsets[offset]] = byte
        path.write_bytes(changed)
        printed = self.check()
        path.write_bytes(original)
        return printed


def is_working_link(path: Path) -> bool:
    case = json.loads(path.read_text())
    is_plain_link = case.get("tool", "link") == "link" and not case.get("terminal") and (path.parent / "in").is_dir()
    return is_plain_link and not case["status"] and not case.get("findings")


def findings(printed: str) -> Counter[str]:
    return Counter(re.findall(r"L49[56]\d: \[([a-z-]+)\]", printed))


def plantings(ndisasm: str, modules: dict[Path, Module]) -> Iterator[tuple[Path, str, Segment, Fault]]:
    for path, module in modules.items():
        listings = [Disassembly(ndisasm, segment) for segment in module.segments]
        for name, (number, offset) in module.publics.items():
            callers = [other for other in modules.values() if other is not module and name in other.called]
            if not callers:
                continue
            segment = module.segments[number]
            code = listings[number].procedure(offset, {at for where, at in module.publics.values() if where == number})
            faults = list(return_faults(code, segment))
            if any(caller.is_compiled for caller in callers):
                faults += save_faults(code)
            yield from ((path, name, segment, fault) for fault in faults)


def main() -> None:
    parser = argparse.ArgumentParser(prog="plant", description=__doc__)
    parser.add_argument("--link", type=Path, required=True, help="our linker")
    parser.add_argument("--ndisasm", default="ndisasm")
    parser.add_argument("jobs", type=Path, nargs="+",
                        help="folders of cases; those that are meant to be faulty are skipped")
    options = parser.parse_args()

    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for case in sorted(case for folder in options.jobs for case in folder.glob("*/case.json")):
        if not is_working_link(case):
            continue
        with tempfile.TemporaryDirectory() as work:
            job = Job(options.link.absolute(), case.parent, Path(work))
            printed = job.check()
            before = findings(printed)
            summary = re.search(r"(\d+) of (\d+) calls", printed)
            if not summary:
                raise SystemExit(f"{case.parent.name} was not checked:\n{printed}")
            totals.update(programs=1, judged=int(summary[1]), calls=int(summary[2]), findings=before.total())
            modules = {path: read_module(path.read_bytes()) for path in sorted(job.root.rglob("*.[oO][bB][jJ]"))}
            for path, name, segment, fault in plantings(options.ndisasm, modules):
                added = findings(job.check_with(path, segment, fault)) - before
                planted[fault.name] += 1
                if any(added[kind] for kind in fault.kinds):
                    found[fault.name] += 1
                else:
                    print(f"missed: {case.parent.name} {path.name} {name}: {fault.name} at {min(fault.patches):X}h")

    print("{programs} programs as they are: {findings} findings, {judged} of {calls} calls judged".format_map(totals))
    rows = [(name, found[name], planted[name]) for name in sorted(planted)] + [("all", found.total(), planted.total())]
    for name, hits, count in rows:
        print(f"{name:20} {hits:5} of {count:5} found ({hits / max(count, 1):.1%})")


if __name__ == "__main__":
    main()
