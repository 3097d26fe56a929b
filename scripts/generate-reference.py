#!/usr/bin/env python3
"""Writes docs/reference.md from the declarations and comments in include/hsalite/*.h.

A header opens with a comment. After that, a comment covers the declarations that follow it, up to
an empty line or the next comment, and a comment with an empty line below it is a section's title.
One that begins with "Both" or "These" covers a second declaration even if that has its own comment.
Anything else is an error, so that the page cannot silently lack a part of a header.
"""

import argparse
import difflib
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
PAGE = Path("docs/reference.md")
SCRIPT = "scripts/generate-reference.py"

# The order in which a new user needs them. Other headers follow by name.
FIRST_HEADERS = ["launch.h", "services.h", "runtime.h", "debug.h", "source.h"]

INTRODUCTION = f"""\
# Reference

The functions, types and macros that hsalite adds to the standard HSA API.
[`{SCRIPT}`](../{SCRIPT}) writes this page from the headers in
`include/hsalite/`. To change it, change a header and run that script."""

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
CPLUSPLUS = re.compile(r'#ifdef __cplusplus\n(extern "C" \{|\})\n#endif\n')
INCLUDE = re.compile(r'#include [<"][\w./]+[>"] *(/\*.*\*/)?\n')
MACRO = re.compile(r"#define (\w+)(?:.*\\\n)*.*\n")

# These match a declaration without its comments, and with nothing inside its outermost brackets.
TYPE = r"(?:\w+[ *]+)+"
TYPEDEFS = [
    re.compile(r"typedef (?:struct|union|enum) (?:\w+ )?\{\} (\w+);"),
    re.compile(rf"typedef {TYPE}(\w+)(?:\(\))?;"),
]
FUNCTION = re.compile(rf"(?!typedef |static ){TYPE}([a-z]\w*)\(\);")
# The name is inside the first brackets here, so this one sees them filled.
FUNCTION_POINTER = re.compile(rf"typedef {TYPE}\(\*(\w+)\)(\(.*\));")

CODE_IN_PROSE = re.compile(
    r"`[^`]+`"
    r"|\{ [^{}]* \}"
    r"|\b\w+\([^()]*\)"
    r"|\b[\w/]+\.h\b"
    r"|\b(?:\w*_\w*|NULL)\b"
)


@dataclass
class Declaration:
    kind: str  # "function", "type" or "macro"
    name: str
    source: str
    constants: list[str] = field(default_factory=list)


@dataclass
class Entry:
    comment: list[str]
    declarations: list[Declaration] = field(default_factory=list)
    anchor: str = ""

    def awaits_another(self) -> bool:
        first_words = " ".join(self.comment).split()[:1]
        return first_words in (["Both"], ["These"]) and len(self.declarations) < 2

    def title(self) -> str:
        return ", ".join(f"`{declaration.name}`" for declaration in self.declarations)


@dataclass
class Section:
    title: str
    comment: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    anchor: str = ""


@dataclass
class Header:
    name: str
    comment: list[str]
    sections: list[Section]
    anchor: str = ""


def without_nesting(code: str) -> str:
    """Empties the outermost round and curly brackets. Returns "" if they are not balanced."""
    result, depth = "", 0
    for character in code:
        depth -= character in ")}"
        if depth < 0:
            return ""
        if depth == 0:
            result += character
        depth += character in "({"
    return result if depth == 0 else ""


def understand(source: str) -> Declaration | None:
    code = " ".join(COMMENT.sub(" ", source).split())
    if "#" in code or "//" in code:
        return None
    if (match := FUNCTION_POINTER.fullmatch(code)) and without_nesting(match[2]) == "()":
        return Declaration("type", match[1], source)
    outline = without_nesting(code)
    if match := FUNCTION.fullmatch(outline):
        return Declaration("function", match[1], source)
    for pattern in TYPEDEFS:
        if match := pattern.fullmatch(outline):
            is_enum = code.startswith("typedef enum")
            constants = re.findall(r"[{,] ?(\w+)", code) if is_enum else []
            return Declaration("type", match[1], source, constants)
    return None


class Reader:
    """Takes a header apart from its first line to its last, and passes over nothing unknown."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text(encoding="utf-8").rstrip() + "\n"
        self.at = 0

    def fail(self, reason: str) -> NoReturn:
        number = self.text.count("\n", 0, self.at) + 1
        line = self.text[self.at:].partition("\n")[0]
        sys.exit(f"{self.path.relative_to(ROOT)}:{number}: {reason}:\n\t{line}\n"
                 f"Write it like its neighbours, or teach {SCRIPT} this form.")

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        match = re.compile(pattern).match(self.text, self.at)
        if match:
            self.at = match.end()
        return match

    def take_comment(self) -> list[str] | None:
        """The lines of a comment that has them to itself, without its stars."""
        match = self.take(r"/\*((?:(?!\*/)[\s\S])*)\*/\n")
        if not match:
            return None
        return [re.sub(r"^ ?\* ?|^ ", "", line).rstrip() for line in match[1].split("\n")]

    def take_declaration(self) -> Declaration:
        if match := self.take(MACRO):
            return Declaration("macro", match[1], match[0].rstrip())
        source = ""
        for line in self.text[self.at:].splitlines(keepends=True):
            source += line
            code = COMMENT.sub("", source).rstrip()
            if "/*" not in code and without_nesting(code).endswith(";"):
                break
        declaration = understand(source.rstrip())
        if not declaration:
            self.fail("cannot understand the declaration that begins here")
        self.at += len(source)
        return declaration

    def take_guard(self) -> None:
        if not self.take(r"\n*#ifndef (\w+)\n#define \1\n"):
            self.fail("an include guard must follow the opening comment")
        end = re.search(r"^#endif( /\*.*\*/)?\n\Z", self.text, re.MULTILINE)
        if not end:
            self.fail("the include guard's #endif must be the header's last line")
        self.text = self.text[:end.start()]

    def read(self) -> Header:
        opening = self.take_comment()
        if not opening:
            self.fail("a header must open with a comment")
        self.take_guard()

        sections = [Section("")]
        entry = None
        while self.at < len(self.text):
            if self.take(r"\n") or self.take(INCLUDE) or self.take(CPLUSPLUS):
                entry = None
                continue
            start = self.at
            comment = self.take_comment()
            if comment and self.take(r"\n"):
                sections.append(section_of(comment))
                entry = None
                continue
            remark = self.text[start:self.at]
            declaration = self.take_declaration()
            if entry and (not comment or entry.awaits_another()):
                declaration.source = remark + declaration.source
            else:
                entry = Entry(comment or [])
                sections[-1].entries.append(entry)
            entry.declarations.append(declaration)
        return Header(self.path.name, opening, sections)


def section_of(comment: list[str]) -> Section:
    """The comment's first sentence is the title, and the rest introduces the section."""
    title, *rest = re.split(r"\.(?:\s|$)", "\n".join(comment).strip(), maxsplit=1)
    return Section(" ".join(title.split()), "".join(rest).split("\n"))


class Page:
    def __init__(self, headers: list[Header]) -> None:
        self.headers = headers
        self.anchor_counts: Counter[str] = Counter(["reference", "index"])
        self.anchors: dict[str, str] = {}
        for header in headers:
            header.anchor = self.anchors[header.name] = self.new_anchor(header.name)
            for section in header.sections:
                section.anchor = self.new_anchor(section.title) if section.title else header.anchor
                for entry in section.entries:
                    entry.anchor = self.new_anchor(entry.title())
                    for declaration in entry.declarations:
                        for name in [declaration.name, *declaration.constants]:
                            self.anchors[name] = entry.anchor

    def new_anchor(self, title: str) -> str:
        """What GitHub makes of a heading. It numbers those that come again."""
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        count = self.anchor_counts[anchor]
        self.anchor_counts[anchor] += 1
        return f"{anchor}-{count}" if count else anchor

    def code(self, text: str, here: str) -> str:
        """A name or an expression, which leads to its entry unless that is the one at hand."""
        text = text.strip("`")
        anchor = self.anchors.get(text.removesuffix("()"), here)
        return f"`{text}`" if anchor == here else f"[`{text}`](#{anchor})"

    def prose(self, text: str, here: str) -> str:
        parts = re.split(f"({CODE_IN_PROSE.pattern})", text)
        parts[0::2] = [re.sub(r"[\\*_<\[\]|]", r"\\\g<0>", part) for part in parts[0::2]]
        parts[1::2] = [self.code(part, here) for part in parts[1::2]]
        return "".join(parts)

    def comment(self, lines: list[str], here: str) -> list[str]:
        """Paragraphs, and a block of code for each run of lines that begin with a tab."""
        blocks = []
        for match in re.finditer(r"(?m)(^\t.*\n)+|(^[^\t\n].*\n)+", "\n".join(lines) + "\n"):
            if match[1]:
                blocks.append(fenced(re.sub(r"(?m)^\t", "", match[0].rstrip())))
            else:
                blocks.append(self.prose(" ".join(match[0].split()), here))
        return blocks

    def index(self, header: Header) -> list[str]:
        rows = ["| Topic | Functions | Types and macros |", "| --- | --- | --- |"]
        for section in header.sections:
            functions: list[str] = []
            others: list[str] = []
            for entry in section.entries:
                for declaration in entry.declarations:
                    column = functions if declaration.kind == "function" else others
                    column.append(self.code(declaration.name, here=""))
            if section.entries:
                topic = f"[{section.title or 'General'}](#{section.anchor})"
                rows.append(f"| {topic} | {', '.join(functions)} | {', '.join(others)} |")
        first_paragraph = self.comment(header.comment, header.anchor)[0]
        summary = re.split(r"(?<=\.) ", first_paragraph)[0]
        return [f"**[`{header.name}`](#{header.anchor})**. {summary}", "\n".join(rows)]

    def chapter(self, header: Header) -> list[str]:
        blocks = [f"## `{header.name}`",
                  f"[`#include <hsalite/{header.name}>`](../include/hsalite/{header.name})",
                  *self.comment(header.comment, header.anchor)]
        for section in header.sections:
            if section.title:
                blocks += [f"### {section.title}", *self.comment(section.comment, section.anchor)]
            for entry in section.entries:
                blocks += [f"{'####' if section.title else '###'} {entry.title()}",
                           fenced("\n".join(each.source for each in entry.declarations)),
                           *self.comment(entry.comment, entry.anchor)]
        return blocks

    def text(self) -> str:
        blocks = [INTRODUCTION, "## Index"]
        for header in self.headers:
            blocks += self.index(header)
        for header in self.headers:
            blocks += self.chapter(header)
        return "\n\n".join(blocks) + "\n"


def fenced(code: str) -> str:
    """The headers are aligned for tabs of eight columns, and viewers have other widths."""
    return f"```c\n{code.expandtabs(8)}\n```"


def reading_order(path: Path) -> tuple[int, str]:
    return [*FIRST_HEADERS, path.name].index(path.name), path.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true",
                        help="change nothing, and fail if the page is stale")
    arguments = parser.parse_args()

    paths = sorted(ROOT.glob("include/hsalite/*.h"), key=reading_order)
    if not paths:
        sys.exit(f"there are no headers in {ROOT / 'include/hsalite'}")
    text = Page([Reader(path).read() for path in paths]).text()

    page = ROOT / PAGE
    if not arguments.check:
        page.write_text(text, encoding="utf-8")
        return
    old = page.read_text(encoding="utf-8") if page.exists() else ""
    if old != text:
        sys.stderr.writelines(difflib.unified_diff(
            old.splitlines(keepends=True), text.splitlines(keepends=True), "page", "headers"))
        sys.exit(f"{PAGE} is stale. Run {SCRIPT}.")


if __name__ == "__main__":
    main()
