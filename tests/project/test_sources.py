"""Headers stand alone and include one way, and the programs in the docs run."""

import functools
import re
import unittest

from consumer import BUILD, ROOT, ConsumerCase

INCLUDE = ROOT / "include" / "runebook"
HEADERS = sorted(path.relative_to(INCLUDE) for path in INCLUDE.rglob("*.hpp"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


# A header may include its own layer and those before it. A layer is a folder, with or without
# detail/ before it, together with the headers at the top that are named beside it.
LAYERS = [
    "base version error limits random matrix",
    "simd",
    "text names markers utf8 printable alphabet encode_options element_type",
    "codes presets",
    "output source",
    "decode decode_inputs decode_options id_set",
    "codebook make_codebook runebook batch masking stream_encoder embedding heads code_words forms",
    "analysis",
    "io",
    "train",
    "compose",
]
# Precompiling the headers that a file includes anyway saves time and hides nothing.
HEAVY = (["codebook", "matrix", "detail/base/common"], ["detail/simd/dispatch"])


def layer(header):
    name = re.match(r"(detail/)?(\w+)", header)[2]
    return next(i for i, names in enumerate(LAYERS) if name in names.split())


def direct_includes(header):
    return re.findall(r'#include "runebook/(.*)"', (INCLUDE / header).read_text())


@functools.cache
def included_by(header):
    """With runebook::compiled, a header does not include the -inl file at its end."""
    names = [n for n in direct_includes(header) if "-inl" not in n or "-inl" in str(header)]
    return set(names).union(*map(included_by, names))


def heavy_includes(header):
    choices = ([name for name in names if f"{name}.hpp" in included_by(header)] for names in HEAVY)
    return " ".join(f"<runebook/{names[0]}.hpp>" for names in choices if names)


class Sources(ConsumerCase):
    def build_against_install(self, cmake, sources):
        self.call("cmake", "--install", BUILD, "--prefix", self.dir / "prefix")
        use = "find_package(runebook REQUIRED)\n"
        use += "link_libraries(runebook::compose runebook::compiled)\n"
        return self.build(use + cmake, sources, f"-DCMAKE_PREFIX_PATH={self.dir / 'prefix'}")

    def test_each_header_compiles_alone(self):
        sources = {f"{i}.cpp": f"#include <runebook/{h}>\n" for i, h in enumerate(HEADERS)}
        groups = {}
        for name, header in zip(sources, HEADERS, strict=True):
            groups.setdefault(heavy_includes(header), []).append(name)
        cmake = ""
        for i, (shared, names) in enumerate(groups.items()):
            cmake += f"add_library(alone{i} OBJECT {' '.join(names)})\n"
            cmake += f"target_precompile_headers(alone{i} PRIVATE {shared})\n" if shared else ""
        cmake += f"set_property(SOURCE {' '.join(sources)} PROPERTY COMPILE_OPTIONS -fsyntax-only)"
        self.build_against_install(cmake, sources)

    def test_all_headers_stand_the_macros_of_qt_and_windows(self):
        macros = "slots signals emit foreach forever far near small interface pascal IN OUT"
        source = "".join(f"#define {name} @\n" for name in macros.split())
        source += "".join(f"#include <runebook/{header}>\n" for header in HEADERS)
        cmake = f"""add_subdirectory("{ROOT}" runebook)
            add_library(every OBJECT all.cpp)
            target_link_libraries(every runebook::compose)"""
        self.build(cmake, {"all.cpp": source})

    def test_includes_run_one_way(self):
        for header in HEADERS:
            for used in direct_includes(header):
                self.assertLessEqual(layer(used), layer(header.as_posix()), f"{header}: {used}")

    def test_the_examples_and_the_docs_use_only_public_names(self):
        for path in [*(ROOT / "examples").rglob("*.[ch]pp"), *PAGES]:
            self.assertNotRegex(path.read_text(), "detail::|runebook/detail/.*hpp", path)

    def test_the_programs_in_the_docs_run(self):
        programs = {
            f"{page.stem}_{i}": code
            for page in PAGES
            for i, code in enumerate(re.findall(r"```cpp\n(.*?)```", page.read_text(), re.S))
        }
        self.assertIn("README_0", programs)
        cmake = "".join(f"add_executable({name} {name}.cpp)\n" for name in programs)
        first, *others = programs
        cmake += f"target_precompile_headers({first} PRIVATE <runebook/codebook.hpp>)\n"
        cmake += "".join(f"target_precompile_headers({n} REUSE_FROM {first})\n" for n in others)
        out = self.build_against_install(
            cmake, {f"{name}.cpp": code for name, code in programs.items()}
        )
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
