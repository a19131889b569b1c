"""Runs a linker on a generated link, and says how two results differ."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .generate import MAP, PROGRAM, Link

TIME_LIMIT = 30


@dataclass
class Result:
    status: int | None
    messages: set[str]
    outputs: dict[str, bytes]


def run_linker(linker: list[str], link: Link, folder: Path) -> Result:
    """Leaves in `folder` the inputs, the outputs, the command (`command.sh`) and what was printed (`console.txt`)."""
    folder.mkdir(parents=True)
    for name, content in link.files.items():
        (folder / name).write_bytes(content)
    command = [*linker, link.command]
    environment = {name: value for name, value in os.environ.items() if name not in ("LINK", "LIB")}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=TIME_LIMIT, check=False)
        status, console = done.returncode, done.stdout
    except subprocess.TimeoutExpired:
        status, console = None, b"(timed out)\n"
    outputs = {path.name.lower(): path.read_bytes() for path in folder.iterdir() if path.name not in link.files}
    (folder / "command.sh").write_text(shlex.join(command) + " </dev/null\n")
    (folder / "console.txt").write_bytes(console)
    return Result(status, set(re.findall(r"(?:warning|error) (L\d{4})", console.decode("latin-1"))), outputs)


def first_difference(one: bytes, other: bytes) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other)) if a != b), min(len(one), len(other)))


def describe_file(name: str, want: bytes | None, got: bytes | None) -> str:
    if want is None or got is None:
        return f"{name} only from {'ours' if want is None else 'the reference'}"
    if name == MAP:
        line = want.count(b"\n", 0, first_difference(want, got)) + 1
        return f"{name} at line {line}"
    if name == PROGRAM:
        # The checksum follows any other difference, so it is named only when it is alone.
        unsummed = [program[:0x12] + bytes(2) + program[0x14:] for program in (want, got)]
        if unsummed[0] != unsummed[1]:
            want, got = unsummed
    return f"{name} at {first_difference(want, got):X}h"


def differences(reference: Result, ours: Result) -> list[str]:
    found = []
    if ours.status != reference.status:
        found.append(f"status {ours.status}, not {reference.status}")
    if ours.messages != reference.messages:
        found.append(f"messages {sorted(ours.messages)}, not {sorted(reference.messages)}")
    for name in sorted(reference.outputs.keys() | ours.outputs.keys()):
        want, got = reference.outputs.get(name), ours.outputs.get(name)
        if want != got:
            found.append(describe_file(name, want, got))
    return found
