"""Reads outside jobs: folders with `in/`, `case.json` (args, env, cwd) and wlink's directives for the same link."""

import json
from pathlib import Path

from .task import DIRECTIVES, Task


def find_jobs(folder: Path) -> list[Path]:
    return sorted(case.parent for case in folder.glob("*/case.json"))


def read_job(job: Path) -> Task:
    case = json.loads((job / "case.json").read_text())
    root, cwd = job / "in", case.get("cwd", ".")
    files = {str(path.relative_to(root)): path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}
    to_root = Path(*[".."] * len(Path(cwd).parts))
    directives = job / DIRECTIVES
    # Like the peers, we write a map with publics, whatever the job's own command says.
    return Task(files, ["link", "/MAP", "--map=bench.map", *case["args"].split()],
                [str(to_root / name) for name in files], outputs=2, our_proof=["Publics by"],
                directives=directives.read_text() if directives.exists() else None, cwd=cwd,
                environment=case.get("env", {}))
