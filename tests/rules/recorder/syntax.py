"""Reads the left side of a case. README.md describes the language."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

type Scalar = int | float | str
type Term = Scalar | bool | None | Word | Tensor | Call | Body | list[Term]

TOKEN = re.compile(r'"[^"]*"|-?\d+(?:\.\d+)?(?:e-?\d+)?|[@A-Za-z_.][\w.:|/]*|\S')
NUMBER = re.compile(r"-?\d")
LITERALS = {"None": None, "True": True, "False": False}


@dataclass
class Word:
    text: str


@dataclass
class Tensor:
    dtype: str
    shape: list[int]
    data: list[Scalar] | None = None  # of a constant
    feeds: list[list[Scalar]] = field(default_factory=list)  # of an input: its elements in each run


@dataclass
class Call:
    name: str
    positional: list[Term]
    named: dict[str, Term]
    count: int = 1
    declared: list[Term] = field(default_factory=list)


@dataclass
class Body:
    parameters: list[str]
    results: list[Term]


@dataclass
class Setting:
    """What the last `use` line said."""

    format: str = ""
    domain: str = ""
    version: int = 0


@dataclass
class Case:
    setting: Setting
    steps: list[tuple[list[str], Term]]  # each with the names that it gives to its results
    call: Call
    runs: int

    def variants(self) -> list[Case]:
        """A case for each of the names in `torch.sin|cos`."""
        first, *others = self.call.name.split("|")
        home = re.sub(r"\w+$", "", first)
        names = [first] + [home + other for other in others]
        return [replace(self, call=replace(self.call, name=name)) for name in names]


def parse_setting(line: str) -> Setting:
    _, format_name, *rest = line.split()
    setting = Setting(format_name)
    for word in rest:
        if word.isdigit():
            setting.version = int(word)
        else:
            setting.domain = word
    return setting


def parse_case(text: str, setting: Setting) -> Case:
    parser = Parser(text)
    steps = [parser.step()]
    while parser.accept(";"):
        steps.append(parser.step())
    parser.expect("")
    _, call = steps.pop()
    if not isinstance(call, Call):
        raise TypeError("a case ends in a call")
    return Case(setting, steps, call, parser.runs)


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = [*TOKEN.findall(text), "", ""]
        self.runs = 1

    def take(self) -> str:
        return self.tokens.pop(0)

    def accept(self, token: str) -> bool:
        found = self.tokens[0] == token
        if found:
            self.take()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise SyntaxError(f"expected {token!r} before {self.tokens[0]!r}")

    def items[T](self, closer: str, item: Callable[[], T]) -> list[T]:
        found: list[T] = []
        while not self.accept(closer):
            if found:
                self.expect(",")
            found.append(item())
        return found

    def step(self) -> tuple[list[str], Term]:
        names = self.items("=", self.take) if self.tokens[1] in ("=", ",") else []
        term = self.term()
        if isinstance(term, Call) and names:
            term.count = len(names)
        return names, term

    def scalar(self) -> Scalar:
        token = self.take()
        if token.startswith('"'):
            return token[1:-1]
        return int(token) if token.lstrip("-").isdigit() else float(token)

    def term(self) -> Term:
        if self.tokens[0].startswith('"') or NUMBER.match(self.tokens[0]):
            return self.scalar()
        if self.accept("["):
            return self.items("]", self.term)
        word = self.take()
        if word in LITERALS:
            return LITERALS[word]
        if self.tokens[0] in ("[", "{"):
            return self.tensor(word)
        if not self.accept("("):
            return Word(word)
        if word != "fn":
            return self.call(word)
        parameters = self.items(")", self.take)
        self.expect("{")
        return Body(parameters, self.items("}", self.term))

    def tensor(self, dtype: str) -> Tensor:
        if self.accept("{"):
            data = self.items("}", self.scalar)
            return Tensor(dtype, [len(data)], data)
        self.expect("[")
        tensor = Tensor(dtype, self.items("]", lambda: int(self.take())))
        if self.accept("{"):
            tensor.data = self.items("}", self.scalar)
        while self.accept("~"):
            self.expect("{")
            tensor.feeds.append(self.items("}", self.scalar))
        self.runs = max(self.runs, len(tensor.feeds))
        return tensor

    def argument(self) -> tuple[str, Term]:
        name = ""
        if self.tokens[1] == "=":
            name = self.take()
            self.take()
        return name, self.term()

    def call(self, name: str) -> Call:
        arguments = self.items(")", self.argument)
        call = Call(name, [term for key, term in arguments if not key], {key: term for key, term in arguments if key})
        if self.accept("*"):
            call.count = int(self.take())
        if self.accept("as"):
            declared = self.term()
            call.declared = declared if isinstance(declared, list) else [declared]
            call.count = len(call.declared)
        return call
