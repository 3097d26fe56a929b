"""Usage: compare_finding.py FILE KEY=VALUE...

Fails unless the file holds one finding with those members. A value that is no JSON is a string.
"""

import json
import sys
from pathlib import Path


def parse_value(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return text


def member(finding: object, path: str) -> object:
    for key in path.split("."):
        finding = finding.get(key) if isinstance(finding, dict) else None
    return finding


def main() -> None:
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    if len(lines) != 1:
        sys.exit(f"there are {len(lines)} findings, and not one")
    finding = json.loads(lines[0])
    for expectation in sys.argv[2:]:
        path, _, text = expectation.partition("=")
        if member(finding, path) != parse_value(text):
            sys.exit(f"{path} is {member(finding, path)}, and not {text}")


if __name__ == "__main__":
    main()
