"""The examples in the manual.

A block whose first line is a comment with a file's name is that file. `sh` blocks are run in order,
and what follows `# =>` in them must be printed.
"""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass
class Page:
    name: str

    @property
    def blocks(self):
        text = (ROOT / self.name).read_text(encoding="utf-8")
        return re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)

    @property
    def files(self):
        named = ((re.match(r"# ([\w/.-]+\.\w+)\n", code), code) for _, code in self.blocks)
        return {found[1]: code for found, code in named if found}

    def code(self, language):
        return "".join(code for each, code in self.blocks if each == language)


PAGES = [Page(str(path.relative_to(ROOT))) for path in sorted(ROOT.glob("docs/**/*.md"))]
