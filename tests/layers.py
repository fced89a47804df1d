"""Check that `src` imports one way: down its layers, and never round a circle of files.

A folder's `mod.rs` and the files beneath it may use each other, since they make up one module.
Unit tests are left out, because they may build their input with any part of the crate.
"""

import graphlib
import re
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
LAYERS = "base config io prepare score resolve assess present jobs store web cli".split()


def module_of(file):
    parts = file.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def code_of(file):
    code = re.split(r"#\[cfg\(test\)\]\n(?:pub\(\w+\) )?mod tests \{", file.read_text())[0]
    return re.sub(r"//.*", "", code)


def spelt_out(tree):
    """`a::{b, c::{self, d}}` gives `a::b`, `a::c` and `a::c::d`."""
    while innermost := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        prefix, items = innermost.groups()
        paths = ",".join(prefix + item.strip() for item in items.split(",") if item.strip())
        tree = tree[: innermost.start()] + paths + tree[innermost.end() :]
    return [path.strip().removesuffix("::self") for path in tree.split(",")]


class Crate:
    def __init__(self):
        files = (file for file in SOURCE.rglob("*.rs") if file.name not in ("main.rs", "tests.rs"))
        self.code = {module_of(file): code_of(file) for file in files}
        self.uses = {module: {} for module in self.code}
        for module, code in self.code.items():
            for tree in re.findall(r"\buse ([^;]+);", code):
                for item in spelt_out(tree):
                    path, _, alias = item.partition(" as ")
                    self.uses[module][alias or path.split("::")[-1]] = path

    def home(self, module, path):
        """The module that defines what a path names there, or None if that is another crate's."""
        for position, name in enumerate(path.split("::")):
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.code:
                module = (*module, name)
            elif position > 0 and name in self.uses[module]:
                module = self.home(module, self.uses[module][name])
                if module is None or module[-1:] != (name,):
                    return module
            else:
                return module if position > 0 else None
        return module

    def imports(self, module):
        inline = re.findall(
            r"(?<![\w(])(?:crate|super)(?:::\w+)+", re.sub(r"\buse [^;]+;", "", self.code[module])
        )
        homes = {self.home(module, path) for path in [*self.uses[module].values(), *inline]}
        return {
            home for home in homes if home and not is_within(home, module) and not is_within(module, home)
        }


def is_within(inner, outer):
    return inner[: len(outer)] == outer


def faults():
    crate = Crate()
    graph = {module: crate.imports(module) for module in crate.code if module}
    for module, imported in sorted(graph.items()):
        for other in sorted(imported):
            if LAYERS.index(other[0]) > LAYERS.index(module[0]):
                yield f"{'::'.join(module)} imports {'::'.join(other)}, of a later layer"
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield "a circle of imports: " + " -> ".join("::".join(module) for module in circle)
            graph[circle[0]].remove(circle[1])


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
