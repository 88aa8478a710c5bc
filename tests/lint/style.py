"""Checks the project's own rules for C++ sources, which clang-tidy cannot know. Usage: style.py ROOT

Only a format's own folders may name it or its operators, no line passes 120 columns, and `?:` is no statement.
Comments may name anything. The names come from the descriptors and the rows, so a new format needs no entry here.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MOST_COLUMNS = 120
# Graph JSON is the project's own format, and everything that writes JSON says the word.
OWN_FORMAT = "json"

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(?P<fence>\w*)\(.*?\)(?P=fence)"|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)+'""",
    re.DOTALL,
)
LITERAL = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
TESTS_A_NAME = re.compile(
    r'(?:(?:\.|->)(?:op|domain|format)|\bshortName\([^;"]*?\)+)\s*'
    r'(?:[=!]=\s*|\.(?:find|starts_with|ends_with)\()"[^"]'
)
TESTS_THE_FORMAT = re.compile(r'(?:\.|->)format\s*(?:[=!]=\s*|\.\w+\()"([^"]+)"')
# A statement that is a conditional expression: nothing before its `?` takes a value.
CHOICE_STATEMENT = re.compile(r"(?<=[;{}])\s*(?!return\b|co_|throw\b|case\b)(?P<start>[^\s;{}?][^;{}?]*)\?[^;{}]*;")
ASSIGNS = re.compile(r"(?<![=!<>])=(?!=)|<<|\breturn\b|\bthrow\b")


@dataclass(frozen=True)
class Names:
    folders: dict[str, str]  # of each Model::format
    words: set[str]  # of the formats, in lower case and without punctuation
    operators: set[str]  # those that are no ordinary words


@dataclass(frozen=True)
class Fault:
    offset: int
    message: str


def squeezed(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def field_values(field: str, source: str) -> list[str]:
    """The strings that designated initialisers give this field, with adjacent literals joined."""
    found = re.findall(rf'\.{field} =\s*((?:"[^"]*"\s*)+)', source)
    return ["".join(LITERAL.findall(each)) for each in found]


def is_ordinary_word(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z][a-z]*", name) is not None


def read_names(root: Path) -> Names:
    folders: dict[str, str] = {}
    words: set[str] = set()
    for descriptor in root.glob("core/formats/*/format.cpp"):
        ids = field_values("id", descriptor.read_text())
        folders.update(dict.fromkeys(ids, descriptor.parent.name))
        words.update(squeezed(each) for each in [descriptor.parent.name, *ids])
    words.update(squeezed(dialect.parent.name) for dialect in root.glob("core/infer/rules/*/dialect.cpp"))
    operators = {
        name
        for table in root.glob("core/infer/rules/*/*.cpp")
        if table.name != "dialect.cpp"
        for names in field_values("name", table.read_text())
        for name in names.split()
        if not is_ordinary_word(name)
    }
    return Names(folders, words - {OWN_FORMAT}, operators)


def blanked(source: str, keeps_strings: bool) -> str:
    """The source with its comments, and perhaps its strings, as spaces, so that offsets stay the same."""

    def replace(token: re.Match[str]) -> str:
        if keeps_strings and not token[0].startswith("/"):
            return token[0]
        return re.sub(r"[^\n]", " ", token[0])

    return TOKEN.sub(replace, source)


def format_words_in(code: str, names: Names) -> Iterator[Fault]:
    """Up to three words are joined, so that `TFLite` and `readOnnx` count, and `atEnd` does not."""
    for run in re.finditer(r"[A-Za-z0-9_-]+", code):
        parts = WORD.findall(run[0])
        joined = {squeezed("".join(parts[i : i + n])) for i in range(len(parts)) for n in (1, 2, 3)}
        for word in sorted(joined & names.words):
            yield Fault(run.start(), f"only a format's own folders may name {word}")


def names_in_generic_code(code: str, names: Names) -> Iterator[Fault]:
    yield from format_words_in(code, names)
    for literal in LITERAL.finditer(code):
        if literal[1] in names.operators:
            yield Fault(literal.start(), f"{literal[1]} is an operator; ask its row for a trait")
    for test in TESTS_A_NAME.finditer(code):
        yield Fault(test.start(), "this tests a name; ask the row, the dialect or the flavour")


def ids_of_other_formats(code: str, folder: str, names: Names) -> Iterator[Fault]:
    for test in TESTS_THE_FORMAT.finditer(code):
        if not any(each.startswith(test[1]) for each, home in names.folders.items() if home == folder):
            yield Fault(test.start(), f"{test[1]} is another folder's format; ask the dialect")


def choices_as_statements(code: str) -> Iterator[Fault]:
    for statement in CHOICE_STATEMENT.finditer(code):
        start = statement["start"]
        is_argument = start.count("(") > start.count(")") or start.count("[") > start.count("]")
        ends_earlier_one = start[0] in ",):" or statement[0].count(")") > statement[0].count("(")
        if not is_argument and not ends_earlier_one and not ASSIGNS.search(start):
            yield Fault(statement.start("start"), "use `if`, not `?:`, to choose between statements")


def long_lines(source: str) -> Iterator[Fault]:
    for line in re.finditer(rf"^.{{{MOST_COLUMNS + 1},}}$", source, re.MULTILINE):
        yield Fault(line.start(), f"this line passes {MOST_COLUMNS} columns")


def faults_in(path: Path, source: str, names: Names) -> Iterator[Fault]:
    yield from long_lines(source)
    yield from choices_as_statements(blanked(source, keeps_strings=False))
    if path.parts[0] == "tests":
        return
    code = blanked(source, keeps_strings=True)
    own = re.match(r"core/(?:formats|infer/rules|edit|measure)/(\w+)/", path.as_posix())
    if own and own[1] != OWN_FORMAT:
        yield from ids_of_other_formats(code, own[1], names)
    else:
        yield from names_in_generic_code(code, names)


def report(root: Path) -> list[str]:
    names = read_names(root)
    lines = []
    for folder in ("app", "core", "packaging", "ui", "tests"):
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in (".cpp", ".h"):
                continue
            source = path.read_text()
            for fault in faults_in(path.relative_to(root), source, names):
                number = source.count("\n", 0, fault.offset) + 1
                lines.append(f"{path.relative_to(root)}:{number}: {fault.message}")
    return lines


if __name__ == "__main__":
    found = report(Path(sys.argv[1]))
    sys.exit("\n".join(found) if found else 0)
