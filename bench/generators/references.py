#!/usr/bin/env python3
"""Writes the manual's reference pages: options from the tool's tables, the API from the headers."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTE = "`./dev docs` writes this page from {}.\n"
COMMENT = r"/\*.*?\*/"
# They are in the embedder's headers for the inline functions, the tool and collectors' hooks.
INTERNAL = re.compile(r"lull_(\w+_(slow|inline|and_watch)|block_kind_at|is_watched|is_young"
                      r"|has_barrier|shape_suits|attach_as|try_bump|fetch_ahead|array_bytes"
                      r"|root_stack_full)")


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def option_page(listing: str) -> str:
    """An option that several collectors share is shown once, with their names."""
    sections: dict[str, dict[tuple[str, ...], list[str]]] = {}
    heading = owner = ""
    lines = listing.splitlines()
    for line, following in zip(lines, [*lines[1:], ""]):
        if re.match(r"\S", line):
            heading, owner = line.split(" (")[0], ""
        elif named := re.match(r"  ([\w-]+) ", line):
            owner = named[1]
        elif option := re.match(r"    (--.*?)(?: +default (.*?); (.*))?$", line):
            row = (f"`{option[1]}`", option[2] or "", option[3] or "", following.strip())
            sections.setdefault(heading, {}).setdefault(row, []).append(owner)
    page = ["# Options\n", NOTE.format("the tables that `lull list` shows")]
    for heading, rows in reversed(sections.items()):
        page += [f"## {heading}\n", "| option | default | range | meaning | of |", "|---" * 5 + "|"]
        page += ["| " + " | ".join(map(cell, (*row, ", ".join(owners) or "all"))) + " |"
                 for row, owners in rows.items()]
        page.append("")
    return "\n".join(page)


def prose(comment: str) -> str:
    text = " ".join(re.sub(r" ?\*/$|^\s*/?\*+ ?", "", line) for line in comment.splitlines())
    return re.sub(r"<(lull/[^>]+)>", r"`<\1>`", " ".join(text.split()))


def functions_in(header: str) -> list[tuple[str, list[str]]]:
    """Each paragraph's comment, with the prototypes of the functions under it."""
    found = []
    for paragraph in re.split(r"\n\n(?=\S)", header):
        comment = re.match(COMMENT, paragraph, re.S)
        code = re.sub(COMMENT, "", paragraph, flags=re.S)
        starts = r"^(?!typedef|#|LULL_BEGIN)(?:LULL_INLINE )?(?:__attribute__\S+ )?"
        prototype = r"(\w[\w *\n]*\blull_\w+\(.*?\))(?=\s*(?:;|\{|LULL_COLD|__attr))"
        prototypes = re.findall(starts + prototype, code, re.S | re.M)
        if prototypes:
            found.append((prose(comment[0]) if comment else "",
                          [" ".join(each.split()) + ";" for each in prototypes]))
    return found


def name_of(prototype: str) -> str:
    return prototype.split("(")[0].split()[-1].lstrip("*")


def api_page(title: str, pattern: str, for_hosts: bool) -> str:
    page = [f"# {title}\n", NOTE.format("the headers, which also have the types")]
    internal = []
    for path in sorted(ROOT.glob(pattern), key=lambda path: path.name):
        header = path.read_text()
        page.append(f"## `<{str(path).split('/include/')[-1]}>`\n")
        opening = re.match(COMMENT, header, re.S)
        parts = opening[0].split("\n *\n") if opening else [""]
        # The kit's later paragraphs have tables and lists, which read better in the header.
        page += [prose(part) + "\n" for part in (parts if for_hosts else parts[:1])
                 if not part.startswith(" *     ")]
        for comment, prototypes in functions_in(header):
            hidden = [each for each in prototypes
                      if for_hosts and INTERNAL.fullmatch(name_of(each))]
            internal += [f"`{name_of(each)}`" for each in hidden]
            if not (prototypes := [each for each in prototypes if each not in hidden]):
                continue
            page += [f"- `{each}`" for each in prototypes[:1]]
            page += [f"  `{each}`" for each in prototypes[1:]]
            page += [f"  {comment}"] if comment else []
        page.append("")
    if internal:
        page += ["## Not for hosts\n",
                 "These serve the inline functions above, the tool and collectors' hooks. They can "
                 "change in any release.\n", ", ".join(internal) + "\n"]
    return "\n".join(page)


def pages() -> dict[str, str]:
    tool = os.environ.get("LULL", str(ROOT / "build/lull"))
    return {"options.md": option_page(subprocess.check_output([tool, "list"], text=True)),
            "api.md": api_page("The embedder's API", "*/include/lull/*.h", for_hosts=True),
            "kit.md": api_page("The collector kit", "*/include/lull/kit/*.h", for_hosts=False)}


if __name__ == "__main__":
    for name, text in pages().items():
        (ROOT / "docs/reference" / name).write_text(text)
