"""Headers stand alone and include one way, and the programs in the docs run."""

import functools
import re
import unittest

from consumer import ROOT, ConsumerCase

INCLUDE = ROOT / "include" / "runebook"
HEADERS = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*.hpp"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
USE = f'add_subdirectory("{ROOT}" runebook)\nlink_libraries(runebook::compose)\n'

# A header may include its own layer and those before it. "" is the top folder.
LAYERS = [
    "base",
    "simd",
    "text",
    "codes",
    "output",
    "decode",
    "",
    "analysis",
    "io",
    "train",
    "compose",
]
UMBRELLAS = {"train.hpp": "train", "compose.hpp": "compose"}


def layer(header):
    return LAYERS.index(UMBRELLAS.get(header, header.rpartition("/")[0]))


def included(source):
    """Every header that a source includes, also through runebook's own."""
    found = set(re.findall(r'#include [<"](.*)[>"]', source))
    own = (ROOT / "include" / name for name in found if name.startswith("runebook/"))
    return found.union(*map(included_by, own))


@functools.cache
def included_by(header):
    return included(header.read_text())


def heaviest(names):
    """Precompiling a header that a file includes anyway saves time and hides nothing."""
    return next((name for name in ("runebook/codebook.hpp", "Eigen/Core") if name in names), None)


class Sources(ConsumerCase):
    def test_each_header_compiles_alone(self):
        sources = {f"{i}.cpp": f"#include <runebook/{h}>\n" for i, h in enumerate(HEADERS)}
        groups = {}
        for name, header in zip(sources, HEADERS, strict=True):
            groups.setdefault(heaviest(included_by(INCLUDE / header)), []).append(name)
        cmake = USE
        for i, (shared, names) in enumerate(groups.items()):
            cmake += f"add_library(alone{i} OBJECT {' '.join(names)})\n"
            cmake += f"target_precompile_headers(alone{i} PRIVATE <{shared}>)\n" if shared else ""
        self.build(cmake, sources)

    def test_the_macros_of_qt_and_windows_do_no_harm(self):
        macros = "slots signals emit foreach forever far near small interface pascal IN OUT"
        source = "".join(f"#define {name} @\n" for name in macros.split())
        source += "".join(f"#include <runebook/{header}>\n" for header in HEADERS)
        self.build(USE + "add_library(all OBJECT all.cpp)", {"all.cpp": source})

    def test_includes_run_one_way(self):
        for header in HEADERS:
            for used in re.findall(r'#include "runebook/(.*)"', (INCLUDE / header).read_text()):
                self.assertLessEqual(layer(used), layer(header.as_posix()), f"{header}: {used}")

    def test_the_programs_in_the_docs_run(self):
        programs = {
            f"{page.stem}_{i}": code
            for page in PAGES
            for i, code in enumerate(re.findall(r"```cpp\n(.*?)```", page.read_text(), re.S))
        }
        self.assertIn("README_0", programs)
        cmake = USE + "".join(f"add_executable({name} {name}.cpp)\n" for name in programs)
        out = self.build(cmake, {f"{name}.cpp": code for name, code in programs.items()})
        for name, code in programs.items():
            printed = self.call(out / name)
            for promised in re.findall(r"// Prints: (.*)", code):
                self.assertIn(promised, printed, name)

    def test_the_links_in_the_docs_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
            for target in re.findall(r"\]\((?!https:|#)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


if __name__ == "__main__":
    unittest.main()
