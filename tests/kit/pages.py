"""The examples in the manual. `tests/acceptance/test_manual.py` fails on one that nothing runs.

| A block | Is |
|---|---|
| Begins with `# PATH` | That file, added to the starter configuration |
| Begins with `# In config/sayso.yaml` | Settings, added to the starter's |
| `slack` | Typed in Slack, line by line |
| `sh` | Run in a shell, after those. What follows `# =>` must be printed |
| Follows `<!-- run by tests/PATH -->` | Left to that test |
| `console`, after `<!-- not run: REASON -->` | Not run |
"""

import re
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
_BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    note: str
    language: str
    code: str

    @property
    def file(self):
        return (found := re.match(r"# ([\w/.-]+\.\w+)\n", self.code)) and found[1]

    @property
    def is_settings(self):
        return self.code.startswith("# In config/sayso.yaml\n")

    @property
    def prints(self):
        return re.findall(r"^# => (.*)", self.code, re.MULTILINE)

    def save(self, folder):
        """Do what a reader does with a file or with settings."""
        if self.file:
            (folder / self.file).write_text(self.code, encoding="utf-8")
        elif self.is_settings:
            yaml, path = YAML(), folder / "config/sayso.yaml"
            settings, added = yaml.load(path), yaml.load(self.code)
            settings["policies"].update(added.pop("policies", {}))
            settings.update(added)
            yaml.dump(settings, path)


@dataclass
class Page:
    name: str

    @property
    def blocks(self):
        text = (ROOT / self.name).read_text(encoding="utf-8")
        return [Block(*each) for each in _BLOCK.findall(text)]

    @property
    def files(self):
        return {each.file: each.code for each in self.blocks if each.file}

    def code(self, language):
        return "".join(each.code for each in self.blocks if each.language == language)


PAGES = [Page(str(x.relative_to(ROOT))) for x in sorted(ROOT.glob("docs/**/*.md"))]
PAGES += [Page(x.name) for x in sorted(ROOT.glob("*.md"))]
