"""Reads the argument checks of the runtime, and prints each that would not speak the user's words.

Usage: check_refusals.py INCLUDE_FOLDER SOURCE...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROTOTYPE = re.compile(r"\b(hsa(?:lite)?_\w+)\(([^;{]*?)\)\s*;")
DEFINITION = re.compile(r"^(?![#/\s])[^\n(]*?\b(\w+)\([^;{]*?\)\n\{\n(.*?)\n\}\n", re.S | re.M)
CHECK = re.compile(r"\b((?:REQUIRE|ENTER|ANSWER_SIZED|UNKNOWN_ATTRIBUTE)\w*)\((.*?)\);", re.S)
STRING = re.compile(r'"([^"]*)"')
PRIVATE_WORDS = re.compile(r"[!=<>]=|&&|\|\||->|\b(?!HSA)[A-Z]+_[A-Z_]+")


def read_parameters(folder: Path) -> dict[str, set[str]]:
    parameters = {}
    for header in folder.glob("*/*.h"):
        text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
        for name, declarations in PROTOTYPE.findall(text):
            parameters[name] = set(re.findall(r"(\w+)\s*(?:[,)]|$)", declarations))
    return parameters


def check_function(name: str, body: str, parameters: dict[str, set[str]]) -> Iterator[str]:
    for macro, arguments in CHECK.findall(body):
        strings = STRING.findall(arguments)
        if macro.endswith("_FOR"):
            is_named = arguments.startswith('"')
            caller = strings.pop(0) if is_named else None
        else:
            caller = name
        if caller and caller not in parameters:
            yield f"{macro} would name {caller}, which is no public function"
            continue
        if macro in ("REQUIRE_POINTER", "ANSWER_SIZED"):
            strings = [arguments.split(",")[0]]
        allowed = parameters[caller] if caller else set().union(*parameters.values())
        if strings and strings[0] not in allowed:
            yield f"{macro} would name `{strings[0]}`, which the header does not"
        if any(PRIVATE_WORDS.search(rule) for rule in strings[1:]):
            yield f"{macro} has C or a private macro in its rule"


def main() -> int:
    parameters = read_parameters(Path(sys.argv[1]))
    count = wrong = 0
    for source in sys.argv[2:]:
        for name, body in DEFINITION.findall(Path(source).read_text()):
            count += len(CHECK.findall(body))
            for finding in check_function(name, body, parameters):
                print(f"{source}: {name}: {finding}")
                wrong += 1
    print(f"{count} checks, {wrong} wrong")
    return 1 if wrong or not count else 0


if __name__ == "__main__":
    sys.exit(main())
