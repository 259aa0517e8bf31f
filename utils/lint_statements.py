#!/usr/bin/env python3
"""Checks that each statement of the named C++ files does one thing. The files must be formatted.

clang-tidy sees neither a comma operator nor a conditional expression as a statement, nor several members in
one declaration.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(
    r"""(?P<ignored> \s+ | //[^\n]* | /\*.*?\*/ | \#(?:\\\n|[^\n])* )
      | R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)" | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])+'
      | operator\ ?(?:\(\)|[^\w\s(]+) | \d[\w']* | \w+ | :: | -> | <<=? | <=>? | [=!]= | .""",
    re.VERBOSE | re.DOTALL,
)
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


@dataclass
class Node:
    """A token, or an opening bracket with all up to its closing one."""

    text: str
    start: int
    end: int
    children: list["Node"] = field(default_factory=list)


def parse(source: str) -> Node:
    open_nodes = [Node("{", 0, len(source))]
    for match in TOKEN.finditer(source):
        if match["ignored"]:
            continue
        node = Node(match[0], match.start(), match.end())
        # The formatter puts spaces around a comparison, and none inside the brackets of a template.
        is_comparison = node.text in "<>" and source[node.start - 1].isspace()
        if source.endswith("template ", 0, node.start):
            is_comparison = False
        if node.text == CLOSERS[open_nodes[-1].text] and not is_comparison and len(open_nodes) > 1:
            open_nodes.pop().end = node.end
            continue
        open_nodes[-1].children.append(node)
        if node.text in CLOSERS and not is_comparison:
            open_nodes.append(node)
    return open_nodes[0]


def strip_heads(nodes: list[Node]) -> list[Node]:
    """Leaves out `if (...)`, labels and the head of a class."""
    texts = [node.text for node in nodes]
    if not texts:
        return nodes
    if texts[0] in ("if", "for", "while", "switch") and "(" in texts:
        return strip_heads(nodes[texts.index("(") + 1 :])
    if texts[0] in ("else", "do"):
        return strip_heads(nodes[1:])
    if texts[0] in ("case", "default", "public", "protected", "private") and ":" in texts:
        return strip_heads(nodes[texts.index(":") + 1 :])
    if "{" in texts and {"class", "struct"} & set(texts[: texts.index("{")]):
        return nodes[texts.index("{") :]
    return nodes


def list_statements(parent: Node, source: str) -> Iterator[list[Node]]:
    nodes: list[Node] = []
    for node in parent.children:
        yield from list_statements(node, source)
        if node.text == ";" and parent.text == "{":
            yield strip_heads(nodes)
            nodes = []
            continue
        follows_block = nodes and nodes[-1].text == "{" and "\n" in source[nodes[-1].end : node.start]
        if node.text == "else" or (follows_block and node.text not in "?:."):
            nodes = []
        nodes.append(node)


def objection(statement: list[Node]) -> str | None:
    texts = [node.text for node in statement]
    if "," in texts:
        return "a comma joins two statements or declarations; write each by itself"
    if "?" in texts and not {"=", "return", "throw", "<<="} & set(texts[: texts.index("?")]):
        return "a conditional expression stands for a statement; write 'if'"
    return None


def main() -> int:
    findings = []
    for file in sys.argv[1:]:
        source = Path(file).read_text(encoding="utf-8")
        for statement in list_statements(parse(source), source):
            if reason := objection(statement):
                line = source.count("\n", 0, statement[0].start) + 1
                findings.append(f"{file}:{line}: error: {reason}\n")
    sys.stdout.writelines(findings)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
