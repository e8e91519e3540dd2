#!/usr/bin/env python3
"""Writes frontends/src/amd/legality/forms.txt: the operands that llvm-mc takes for each mnemonic on each target.

It grows operand lists one operand at a time, led by the assembler's "too few operands", and then tries every kind of
operand in each place of the lists that assemble. It needs LLVM 22 on PATH, and takes a few minutes.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).parent.parent / "frontends/src/amd/legality/forms.txt"
GCN = ["gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"]
RDNA = ["gfx1010", "gfx1011", "gfx1013", "gfx1030", "gfx1100", "gfx1150", "gfx1200"]
COLUMNS = [f"{target}/64" for target in GCN + RDNA] + [f"{target}/32" for target in RDNA]
HEAD = f"""# Made by validation/amd_forms.py from what llvm-mc 22 takes. Do not edit.
# First the forms, numbered from 0. Each operand is its width in registers, and a letter for each kind that it takes:
#   v VGPR, h VGPR from v128 on, a AGPR, x negated, s SGPR, c vcc, e exec, m m0, n null, o off,
#   i inline integer, f inline float, k 16-bit literal, l 32-bit literal, r float literal
# `*` is a form whose operands are not known. Then the mnemonics, each with its ending:columns:forms.
# Last, the mnemonics that are printed under another name, each with its columns.
# Columns are a mask in hex, from bit 0: {" ".join(COLUMNS)}
"""
ENDINGS = ["_e32", "_e64", "_sdwa", "_dpp", "_e64_dpp"]
WIDE = re.compile(r"mfma|wmma|qsad|scalef32")
# Errors that depend on several operands at once, for which warpwave has rules of its own or none.
TOLERATED = re.compile(r"constant bus|must use|tuple size|unique literal|-bit (un)?signed offset")
UNFINISHED = re.compile(r"too few operands|not valid for this GPU")
ABSENT = re.compile(r"invalid instruction|not supported|requires wavesize")
CONSTANTS = {"n": "null", "i": "1", "f": "1.0", "k": "0x1234", "l": "0x12345678", "r": "3.5", "o": "off", "m": "m0"}

# A kind and a width.
Operand = tuple[str, int]
Operands = tuple[Operand, ...]
Form = tuple[tuple[int, frozenset[str]], ...]


@dataclass
class Assembler:
    target: str
    lanes: int
    # Without true16, a 16-bit operand is a whole register, which is how warpwave reads `v0.l` too.
    has_true16: bool = False

    def errors(self, lines: Iterable[str]) -> dict[str, str]:
        """The error for each line, or an empty string."""
        unique = list(dict.fromkeys(lines))
        features = f"-mattr={'+' if self.has_true16 else '-'}real-true16,+wavefrontsize{self.lanes}"
        command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={self.target}", features, "-filetype=null"]
        text = "\n".join(unique)
        if self.has_true16:
            text = re.sub(r"v\[(\d+):\1]", r"v\1.l", text)
        run = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
        assert run.returncode in (0, 1), run.stderr[-2000:]
        found = dict(reversed(re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", run.stderr, re.MULTILINE)))
        return {line: found.get(str(number), "") for number, line in enumerate(unique, 1)}


def candidate_mnemonics() -> list[str]:
    """The names in LLVM's library, where each follows a byte with its length, and other spellings of them."""
    folder = subprocess.check_output(["llvm-config-22", "--libdir"], text=True).strip()
    library = Path(folder, "libLLVM.so").read_bytes()
    families = rb"(?:v|s|ds|lds|t?buffer|global|flat|scratch|image)_[a-z0-9_]+"
    found = re.findall(rb"[\x04-\x2f](" + families + rb")(?=[\x00-\x2f])", library)
    names = {name.decode() for name in found} | {"exp", "export"}
    matrix = [name for name in names if "mfma" in name]
    names |= {re.sub(r"(x\d+)_(\d+b_)?", r"\1", name) for name in matrix}
    return sorted(name for name in names if not name.endswith(tuple(ENDINGS)))


def spell(name: str, operands: Operands) -> str:
    def one(place: int, kind: str, width: int) -> str:
        if kind in CONSTANTS:
            return CONSTANTS[kind]
        if kind in "ce":
            return {"c": "vcc", "e": "exec"}[kind] + ("_lo" if width == 1 else "")
        first = 16 * place if kind == "s" else [0, 32, 64, 96, 16, 24, 28][place] + (128 if kind == "h" else 0)
        return f"{'-' if kind == 'x' else ''}{kind if kind in 'as' else 'v'}[{first}:{first + width - 1}]"

    text = ", ".join(one(place, *operand) for place, operand in enumerate(operands))
    return f"{name} {text}{' quad_perm:[0,1,2,3]' if name.endswith('_dpp') else ''}"


def next_operands(name: str, place: int, target: str) -> list[Operand]:
    files = "va" if target in GCN[3:] else "v"
    if name.startswith("s_waitcnt_") and place == 0:
        return [("s", 1), ("n", 1)]
    if name.startswith("s_"):
        is_memory = re.search("load|store|atomic|atc|prefetch", name)
        return [("s", width) for width in ([1, 2, 3, 4, 8, 16] if is_memory else [1, 2])]
    if name.startswith("v_") and WIDE.search(name):
        return [(file, width) for file in files for width in [1, 2, 3, 4, 6, 8, 16, 32]]
    if name.startswith("v_"):
        carries = [("c", 1), ("c", 2)] if re.search("cmp|add|sub|cndmask", name) and "_e64" not in name else []
        return [("a" if "accvgpr" in name else "v", 1), ("v", 1), ("v", 2), ("s", 1), ("s", 2), *carries]
    vectors = [(file, width) for file in files for width in [1, 2, 3, 4]]
    if "buffer" in name:
        # The address has as many registers as the flags ask for, which is one of warpwave's own rules.
        return [*vectors, ("o", 1)] if place == 0 else [("o", 1), ("s", 1), ("s", 4)]
    return vectors if name.startswith(("ds_", "flat_")) else [*vectors, ("o", 1), ("s", 1), ("s", 2)]


def worth_following(name: str, place: int, taken: list[Operand]) -> list[Operand]:
    """Where a source takes many kinds, one stands for all."""
    registers = [operand for operand in taken if operand[0] != "i"]
    if not name.startswith("v_") or not registers:
        return taken
    # What is "too few" may be the start of another target's form, so all that could be a lane mask is followed.
    if place == 0 or place == 1 and re.search("add|sub", name):
        return registers
    best = ["va", "va", "s", "c"][min("vasc".index(kind) for kind, _ in registers)]
    return [operand for operand in registers if operand[0] in best]


def is_taken(error: str) -> bool:
    return not error or bool(TOLERATED.search(error))


def find_examples(assembler: Assembler, names: list[str]) -> dict[str, list[Operands]]:
    """Operand lists that assemble, one for each shape that a mnemonic has."""
    errors = assembler.errors(names)
    examples: dict[str, list[Operands]] = {name: [] if errors[name] else [()] for name in names}
    growing: list[tuple[str, Operands]] = [(name, ()) for name in names]
    for place in range(6):
        tries = [
            {it: spell(name, (*start, it)) for it in [*next_operands(name, place, assembler.target), ("i", 1)]}
            for name, start in growing
        ]
        errors = assembler.errors(line for lines in tries for line in lines.values())
        longer = []
        for (name, start), lines in zip(growing, tries):
            taken = [it for it, line in lines.items() if is_taken(errors[line]) or UNFINISHED.search(errors[line])]
            for operand in worth_following(name, place, taken):
                longer.append((name, (*start, operand)))
                if is_taken(errors[lines[operand]]):
                    examples[name].append((*start, operand))
        growing = longer
    return examples


def kinds_to_try(name: str, kind: str, width: int) -> str:
    scalars = {1: "scemnifklr", 2: "scenifklr"}.get(width, "snifklr")
    vectors = "vah" if width == 1 else "va"
    if kind == "o":
        return "o"
    if name.startswith("v_"):
        return vectors + "x" + scalars
    return vectors if kind in "va" else scalars


def forms_of(assembler: Assembler, examples: dict[str, list[Operands]]) -> dict[str, list[Form]]:
    def changes(name: str, operands: Operands) -> list[dict[str, str]]:
        return [
            {
                other: spell(name, (*operands[:place], (other, width), *operands[place + 1 :]))
                for other in kinds_to_try(name, kind, width)
            }
            for place, (kind, width) in enumerate(operands)
        ]

    def is_within(form: Form, other: Form) -> bool:
        return len(form) == len(other) and all(a[0] == b[0] and a[1] <= b[1] for a, b in zip(form, other))

    tries = [(name, operands, changes(name, operands)) for name in examples for operands in examples[name]]
    errors = assembler.errors(line for _, _, places in tries for lines in places for line in lines.values())
    forms: dict[str, set[Form]] = {name: set() for name in examples}
    for name, operands, places in tries:
        kinds = [frozenset(kind for kind, line in lines.items() if is_taken(errors[line])) for lines in places]
        forms[name].add(tuple(zip((width for _, width in operands), kinds)))
    return {
        name: [form for form in found if not any(form != other and is_within(form, other) for other in found)]
        for name, found in forms.items()
    }


def probe(assembler: Assembler, bases: list[str]) -> dict[str, list[Form]]:
    """The forms of each mnemonic with each ending that the target has."""
    bases = [name for name, error in assembler.errors(bases).items() if not ABSENT.search(error)]
    # For an alias of a matrix instruction, the assembler does not say that an ending is missing.
    endings = {base: ["_e64"] if "mfma" in base else ENDINGS for base in bases if base.startswith("v_")}
    errors = assembler.errors(base + ending for base in endings for ending in endings[base])
    ended = [name for name, error in errors.items() if not ABSENT.search(error)]
    is_opaque = re.compile(r"image_|exp|v_dual_|v_interp_(p1|p2|mov)_f32|v_interp_p(1ll|1lv|2|2_legacy)_f16").match
    examples = find_examples(assembler, [it for it in ended if not it.endswith("_dpp") and not is_opaque(it)])
    # DPP cannot be grown an operand at a time, as it ends with a modifier. Its operands are those of a plain form.
    plain = {it: it[:-4] if "_e64" in it else it[:-4] + "_e32" for it in ended if it.endswith("_dpp")}
    errors = assembler.errors(spell(name, it) for name in plain for it in examples.get(plain[name], []))
    for name, source in plain.items():
        examples[name] = [it for it in examples.get(source, []) if is_taken(errors[spell(name, it)])]
    bare = [base for base in bases if not any(examples.get(base + ending) for ending in ENDINGS)]
    examples |= find_examples(assembler, [name for name in bare if not is_opaque(name)])
    return {name: [] for name in ended + bare} | forms_of(assembler, examples)


def probe_target(target: str, bases: list[str]) -> dict[str, dict[str, list[Form]]]:
    wide = probe(Assembler(target, 64), bases)
    if target in RDNA[4:]:
        others = [it for it in bases if "16" in it and not any(it + ending in wide for ending in ["", *ENDINGS])]
        wide |= probe(Assembler(target, 64, has_true16=True), others)
    if target in GCN:
        return {f"{target}/64": wide}
    # Only these have a lane mask or a matrix among their operands.
    depends = re.compile(r"v_.*(cmp|cndmask|_co_|add|sub|mad_[iu]64|div_scale|wmma|dual)|global_load_tr").match
    narrow = probe(Assembler(target, 32), list(filter(depends, bases)))
    return {f"{target}/64": wide, f"{target}/32": wide | narrow}


def form_text(form: Form) -> str:
    return " ".join(f"{width}{''.join(sorted(kinds))}" for width, kinds in form) or "-"


def aliases(forms: list[str], rows: list[str]) -> list[str]:
    """Assembles an example of each row, and sees whether its name comes back."""
    masks: dict[str, int] = defaultdict(int)
    for bit, column in enumerate(COLUMNS):
        examples = {}
        for base, *entries in map(str.split, rows):
            for ending, mask, numbers in (entry.split(":") for entry in entries):
                slots = re.findall(r"(\d+)([a-z]+)", forms[int(numbers.split(",")[0])])
                operands = tuple((min(kinds, key="vascoiklnmehfrx".index), int(width)) for width, kinds in slots)
                if int(mask, 16) >> bit & 1 and base not in examples:
                    examples[base] = spell(base + ending, operands)
        target, lanes = column.split("/")
        command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={target}", f"-mattr=-real-true16,+wavefrontsize{lanes}"]
        text = "".join(f"is_{base}:\n{line}\n" for base, line in examples.items())
        printed = subprocess.run(command, input=text, text=True, capture_output=True, check=False).stdout
        for base, name in re.findall(r"^is_(\w+):\n\t(\w+)", printed, re.MULTILINE):
            masks[base] |= (without_ending(name) != base) << bit
    return [f"{base} {mask:x}" for base, mask in sorted(masks.items()) if mask]


def without_ending(name: str) -> str:
    return re.sub(r"(_e32|_e64|_sdwa)?(_dpp)?$", "", name)


def main() -> None:
    bases = candidate_mnemonics()
    with ThreadPoolExecutor(3) as pool:
        probed = list(pool.map(lambda target: probe_target(target, bases), GCN + RDNA))
    masks: dict[tuple[str, tuple[str, ...]], int] = defaultdict(int)
    for column, forms in (item for columns in probed for item in columns.items()):
        for name, found in forms.items():
            masks[name, tuple(sorted(map(form_text, found))) or ("*",)] |= 1 << COLUMNS.index(column)
    numbers = {text: number for number, text in enumerate(sorted({text for _, texts in masks for text in texts}))}
    rows = defaultdict(list)
    for (name, texts), mask in sorted(masks.items()):
        base = without_ending(name)
        rows[base].append(f"{name[len(base) :]}:{mask:x}:{','.join(str(numbers[text]) for text in texts)}")
    mnemonics = [" ".join([base, *rows[base]]) for base in sorted(rows)]
    TABLE.write_text(HEAD + "\n".join([*numbers, "", *mnemonics, "", *aliases(list(numbers), mnemonics), ""]))


if __name__ == "__main__":
    main()
