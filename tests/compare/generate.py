"""Makes one random link from a seed: its files and its command."""

from dataclasses import dataclass
from itertools import groupby

from omfgen.library import build_library
from omfgen.records import Comment

from .emit import ModuleEmitter, has_extensions
from .features import Dice
from .model import Module, Plan
from .names import Names
from .segments import LONGEST_STACK_PART, plan_modules
from .symbols import plan_symbols

PROGRAM, MAP = "out.exe", "out.map"
LONGEST_DOS_COMMAND = 120


@dataclass
class Link:
    files: dict[str, bytes]
    command: str
    features: set[str]


def plan_link(dice: Dice) -> tuple[Plan, Names]:
    overlays = dice.random.randint(1, 3) if dice.use("overlay.parentheses", 0.08) else 0
    plan = Plan(
        case_sensitive=dice.use("name.noi", 0.25),
        dosseg=dice.use("dosseg.option", 0.3),
        # OVERLAY_DATA, which is in DGROUP, may come after the far communals.
        spacious=dice.chance(0.15) and not overlays,
        has_stack=not dice.use("stack.none", 0.15) and dice.use("combine.stack"),
        exepack=dice.use("exepack.option", 0.08),
        codeview=dice.use("codeview.option", 0.12),
        overlays=overlays,
        libraries=0)
    if dice.use("library.search", 0.4):
        plan.libraries = dice.random.randint(2, 3) if dice.use("library.several", 0.6) else 1
    names = Names(dice, plan.case_sensitive)
    plan_modules(plan, dice, names)
    plan_symbols(plan, dice, names)
    return plan, names


def name_libraries(plan: Plan, dice: Dice, options: list[str]) -> list[str]:
    """Returns the library field. The libraries that it leaves out are named by comments, and so stay in order."""
    def ask_for(module_number: int, name: str) -> None:
        kind = dice.random.choice([Comment.DEFAULT_LIBRARY] * 3 + [Comment.OLD_DEFAULT_LIBRARY])
        plan.modules[module_number].comments.append((kind, dice.random.choice([name, name.upper(), name + ".lib"])))

    libraries = [f"l{number}" for number in range(plan.libraries)]
    if dice.use("library.nod", 0.05):
        ask_for(0, "absent")
        options.append("/NOD")
        return libraries
    if dice.use("library.nod-name", 0.05):
        # LINK folds its command to upper case, and under /NOI compares that with the comment exactly.
        plan.modules[0].comments.append((Comment.DEFAULT_LIBRARY, "ABSENT" if plan.case_sensitive else "absent"))
        options.append("/NOD:ABSENT" if plan.case_sensitive else "/NOD:absent")
    named = dice.random.randrange(len(libraries)) if libraries and dice.use("library.default", 0.4) else len(libraries)
    wanted = [number for number, module in enumerate(plan.modules)
              if module.library == 0 and set(module.publics) & set(plan.modules[0].externals)]
    for name in libraries[named:]:
        nested = wanted and name != libraries[0] and dice.use("library.nested-default", 0.4)
        ask_for(wanted[0] if nested else 0, name)
    return libraries[:named] + (["lost"] if dice.use("library.missing", 0.02) else [])


def memory_options(plan: Plan, dice: Dice) -> list[str]:
    random = dice.random
    options = []
    # /STACK needs a stack segment, and room for its data.
    if plan.has_stack and dice.use("option.stack", 0.15):
        size = random.randint(LONGEST_STACK_PART + 2, 4000)
        options.append(random.choice([f"/STACK:{size}", f"/ST:{size:#x}", f"/st:0{size:o}"]))
    # With /EXEPACK, LINK writes allocation fields that contradict each other.
    if not plan.exepack and dice.use("option.cparmaxalloc", 0.1):
        options.append(f"/CP:{random.randint(1, random.choice([20, 65535]))}")
    if not plan.exepack and dice.use("option.high", 0.06):
        options.append("/HIGH")
    if any(part.segment.group == "DGROUP" for part in plan.modules[0].parts) and dice.use("option.dsallocate", 0.1):
        options.append("/DS")
    return options


def choose_options(plan: Plan, dice: Dice) -> list[str]:
    random = dice.random
    commented = any(kind == Comment.DOSSEG for module in plan.modules for kind, _ in module.comments)
    wanted = {
        "/NOI": plan.case_sensitive,
        "/DOSSEG": plan.dosseg and not commented,
        "/E": plan.exepack,
        "/NOE": plan.libraries > 0 and dice.use("library.noe", 0.25),
        "/NOG": dice.use("option.nog", 0.08),
        "/F": dice.use("option.farcall", 0.15),
        "/CO": plan.codeview,
        f"/SE:{random.randint(130, 900)}": dice.use("option.segments", 0.03),
        f"/O:{random.randint(1, 255)}": plan.overlays > 0 and dice.use("overlay.interrupt", 0.3),
    }
    options = [option for option, chosen in wanted.items() if chosen] + memory_options(plan, dice)
    # LINK lets the root and the first overlay share a frame, and then misplaces $$OVLBASE.
    if not plan.overlays and dice.use("option.packcode", 0.15):
        options.append(f"/PAC:{random.randint(16, 1500)}" if dice.use("option.packcode-limit", 0.5) else "/PAC")
    return options


def map_field(dice: Dice, options: list[str]) -> str:
    if dice.use("map.none", 0.05):
        return "nul"
    if dice.use("map.by-value", 0.1):
        options.append(f"/MAP:{dice.random.randint(500, 3000)}")
    elif dice.use("map.publics", 0.85):
        options.append("/M")
    if dice.use("map.lines", 0.35):
        options.append("/LI")
    return MAP


def pack_objects(plan: Plan, modules: list[Module], dice: Dice, names: Names, files: dict[str, bytes]) -> str:
    """Puts the modules into new files, and returns their list for the command."""
    items = []
    while modules:
        name = f"o{len(files)}"
        # With /CODEVIEW, LINK can refuse the debug data of a file's second module.
        count = 2 if len(modules) > 1 and not plan.codeview and dice.use("file.several-modules", 0.15) else 1
        as_library = dice.use("library.as-object", 0.03)
        extended = has_extensions(modules[:count], dice)
        taken = [ModuleEmitter(plan, module, dice, names, as_library, count == 1 and not as_library, extended).emit()
                 for module in modules[:count]]
        modules = modules[count:]
        if as_library:
            name += ".lib"
            files[name] = build_library(taken)
        else:
            padding = dice.random.choice([bytes(37), b"\x1a"]) if dice.use("file.padding", 0.05) else b""
            files[name + ".obj"] = b"".join(module.data for module in taken) + padding
        items.append(name)
    return "+".join(items)


def write_files(plan: Plan, dice: Dice, names: Names, files: dict[str, bytes]) -> str:
    """Returns the object field."""
    lists = []
    for overlay, modules in groupby(plan.objects, lambda module: module.overlay):
        items = pack_objects(plan, list(modules), dice, names, files)
        lists.append(f"({items})" if overlay else items)
    for number in range(plan.libraries):
        # A member may never be linked, so what is chosen for its records does not count as exercised.
        counted = set(dice.used)
        members = [ModuleEmitter(plan, module, dice, names, True, True, has_extensions([module], dice)).emit()
                   for module in plan.modules if module.library == number]
        dice.used = counted
        dice.random.shuffle(members)
        page_size = dice.random.choice([32, 64, 512]) if dice.use("library.page-size", 0.2) else 16
        extended = dice.use("library.extended", 0.6)
        files[f"l{number}.lib"] = build_library(members, page_size, extended, plan.case_sensitive)
    return "+".join(lists)


def generate(seed: str, disabled: set[str]) -> Link:
    dice = Dice(seed, disabled)
    plan, names = plan_link(dice)
    options = choose_options(plan, dice)
    libraries = "+".join(name_libraries(plan, dice, options))
    map_name = map_field(dice, options)
    dice.random.shuffle(options)
    files: dict[str, bytes] = {}
    fields = [write_files(plan, dice, names, files), PROGRAM, map_name, libraries + "".join(options) + ";"]
    command = ",".join(fields)
    if dice.use("file.response", 0.1) or len(command) > LONGEST_DOS_COMMAND:
        files["args.rsp"] = "".join(field + "\r\n" for field in fields).encode()
        command = "@args.rsp"
    return Link(files, command, dice.used)
