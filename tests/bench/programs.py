"""Generates programs of a given shape: procedures of real 8086 code that call each other and load addresses."""

import random
import string
from collections.abc import Callable
from dataclasses import dataclass, field

from omfgen.records import Align, Combine, Datum, Location, Method, ObjectWriter, Record, Reference, fixup

LOAD_ADDRESS, NEAR_CALL, FAR_CALL, NEAR_RETURN, FAR_RETURN = 0xB8, 0xE8, 0x9A, 0xC3, 0xCB
COM_START = 0x100
LONGEST_DATA_RECORD = 1000
# With this share, and byte-sized variables, ten times the largest workload still fits in 1 MB.
SHARE_OF_CALLS = 0.05
MEMBERS_PER_SEGMENT = 100
MIRROR = str.maketrans(string.ascii_lowercase, string.ascii_lowercase[::-1])


@dataclass(frozen=True)
class Shape:
    """Counts of publics, fixups and unresolved names are for each object; a quarter of the `members` are needed."""

    objects: int
    publics: int
    fixups: int
    members: int = 0
    unresolved: int = 0
    colliding: bool = False
    one_address: bool = False
    tiny: bool = False
    lines: bool = False


@dataclass
class Unit:
    """A module before it is written."""

    name: str
    segment: str
    procedures: list[str]
    variables: list[str]
    fixups: int
    calls: list[str] = field(default_factory=list)
    loads: list[str] = field(default_factory=list)


@dataclass
class Program:
    """`landmark` is a procedure that is linked: from the library, if there is one."""

    objects: list[ObjectWriter]
    members: list[ObjectWriter]
    landmark: str


def name_maker(dice: random.Random, colliding: bool) -> Callable[[], str]:
    taken: set[str] = set()

    def fresh() -> str:
        length = 8 if colliding else dice.randint(5, 14)
        while (stem := "".join(dice.choices(string.ascii_lowercase, k=length))) in taken:
            pass
        taken.add(stem)
        # LINK's hash weighs characters that lie eight apart alike, and a letter plus its mirror image is constant.
        return "_" + stem + (stem.translate(MIRROR) if colliding else "")

    return fresh


def make_unit(name: str, segment: str, publics: int, fixups: int, fresh: Callable[[], str]) -> Unit:
    variables = max(publics // 4, 1)
    return Unit(name, segment, [fresh() for _ in range(publics - variables)], [fresh() for _ in range(variables)],
                fixups)


def add_references(unit: Unit, others: list[Unit], dice: random.Random) -> None:
    """Fills the unit's share of fixups. As in real code, it names each variable about three times."""
    calls = sum(dice.random() < SHARE_OF_CALLS for _ in range(unit.fixups))
    unit.calls += [dice.choice(dice.choice(others).procedures) for _ in range(calls)]
    loads = max(unit.fixups - len(unit.calls) - len(unit.loads), 0)
    variables = [dice.choice(dice.choice(others).variables) for _ in range(loads // 3 + 1)]
    unit.loads += dice.choices(variables, k=loads)


def assemble(unit: Unit, numbers: dict[str, int], shape: Shape,
             dice: random.Random) -> tuple[list[tuple[bytearray, list[bytes]]], list[int]]:
    """Returns the contents and fixups of each data record, and the offset of each procedure."""
    call = (NEAR_CALL, Location.OFFSET, 2) if shape.tiny else (FAR_CALL, Location.POINTER, 4)
    bodies: list[list[tuple[str, tuple[int, Location, int]]]] = [[] for _ in unit.procedures]
    for names, form in ((unit.loads, (LOAD_ADDRESS, Location.OFFSET, 2)), (unit.calls, call)):
        for name in names:
            dice.choice(bodies).append((name, form))
    records: list[tuple[bytearray, list[bytes]]] = [(bytearray(), [])]
    offsets, length = [], 0
    for body in bodies:
        if len(records[-1][0]) + 5 * len(body) >= LONGEST_DATA_RECORD:
            length += len(records[-1][0])
            records.append((bytearray(), []))
        code, fixups = records[-1]
        offsets.append(length + len(code))
        for name, (opcode, location, size) in body:
            reference = Reference(Datum(Method.EXTERNAL, numbers[name]))
            fixups.append(fixup(len(code) + 1, location, reference, relative=opcode == NEAR_CALL))
            code += bytes([opcode]) + bytes(size)
        code.append(NEAR_RETURN if shape.tiny else FAR_RETURN)
    return records, offsets


def write_unit(unit: Unit, shape: Shape, dice: random.Random, is_main: bool = False) -> ObjectWriter:
    out = ObjectWriter(unit.name)
    externals = list(dict.fromkeys(unit.calls + unit.loads))
    records, offsets = assemble(unit, {name: number for number, name in enumerate(externals, 1)}, shape, dice)
    origin = COM_START if shape.tiny and is_main else 0
    prefix = "" if shape.tiny else unit.segment
    code = out.segdef(prefix + "_TEXT", "CODE", origin + sum(len(content) for content, _ in records), Align.BYTE)
    data = out.segdef(prefix + "_DATA", "FAR_DATA", len(unit.variables), Align.BYTE)
    group = out.grpdef("DGROUP", [code, data]) if shape.tiny else 0
    if is_main and not shape.tiny:
        out.grpdef("DGROUP", [out.segdef("STACK", "STACK", 2048, Align.PARAGRAPH, Combine.STACK)])
    out.extdef(externals)
    if shape.one_address:
        shared = out.segdef("SHARED", "DATA", 2, Align.PARAGRAPH, Combine.COMMON)
        out.pubdef(shared, [(name, 0) for name in unit.procedures + unit.variables])
    else:
        out.pubdef(code, [(name, origin + offset) for name, offset in zip(unit.procedures, offsets)], group)
        out.pubdef(data, [(name, offset) for offset, name in enumerate(unit.variables)], group)
    at = origin
    for content, fixups in records:
        out.data_record(Record.LEDATA, code, at, bytes(content))
        out.fixupp(fixups)
        at += len(content)
    # Zeros, so that /EXEPACK has something to pack.
    out.data_record(Record.LEDATA, data, 0, bytes(len(unit.variables)))
    if shape.lines:
        out.linnum(code, [(10 + 5 * number, origin + offset) for number, offset in enumerate(offsets)])
    entry = Datum(Method.SEGMENT, code)
    out.modend(Reference(entry, entry, origin) if is_main else None)
    return out


def link_members(objects: list[Unit], members: list[Unit], dice: random.Random) -> Unit:
    """The objects call a third of the needed members, and those lead to the rest. Returns the last one reached."""
    needed = dice.sample(members, len(members) // 4)
    direct = len(needed) // 3
    for number, member in enumerate(needed):
        caller = dice.choice(objects) if number < direct else needed[dice.randrange(number)]
        caller.calls.append(member.procedures[0])
    needed_names = {member.name for member in needed}
    for member in members:
        add_references(member, needed if member.name in needed_names else members, dice)
    return needed[-1]


def generate_program(shape: Shape, dice: random.Random) -> Program:
    fresh = name_maker(dice, shape.colliding)
    objects = [make_unit(f"m{n}", f"M{n}", shape.publics, shape.fixups, fresh) for n in range(shape.objects)]
    members = [make_unit(f"l{n}", f"L{n // MEMBERS_PER_SEGMENT}", 3, 3, fresh) for n in range(shape.members)]
    landmark = link_members(objects, members, dice) if members else objects[-1]
    for unit in objects:
        unit.loads += [fresh() for _ in range(shape.unresolved)]
        add_references(unit, objects, dice)
    return Program([write_unit(unit, shape, dice, is_main=unit is objects[0]) for unit in objects],
                   [write_unit(unit, shape, dice) for unit in members], landmark.procedures[0])
