"""Headers include one way, and the programs in the docs run."""

import graphlib
import re
import unittest

from consumer import HEADERS, ROOT, ConsumerCase, direct_includes

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def layers():
    """The folders that each folder may include, as the architecture page draws them."""
    drawing = re.search(r"```text\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1]
    rows = [re.findall(r"\w+", line) for line in drawing.splitlines()]
    return {
        folder: {folder, *(name for row in rows[i + 1 :] for name in row)}
        for i, row in enumerate(rows)
        for folder in row
    }


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page):
    """GitHub drops a heading's punctuation, and joins its words with hyphens."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Sources(ConsumerCase):
    def test_all_headers_stand_the_macros_of_qt_and_windows(self):
        macros = "slots signals emit foreach forever far near small interface pascal IN OUT"
        source = "".join(f"#define {name} @\n" for name in macros.split())
        source += "".join(f"#include <runebook/{header}>\n" for header in HEADERS)
        cmake = f"""add_subdirectory("{ROOT}" runebook)
            add_library(every OBJECT all.cpp)
            target_link_libraries(every runebook::compose)"""
        self.build(cmake, {"all.cpp": source})

    def test_a_caller_stays_optimised_for_speed(self):
        """GCC moves whatever follows a call of a cold function to the section .text.unlikely."""
        calls = [
            'make_codebook("rs-4").line()',
            'Codebook(Alphabet("european"), concat(Coprime{3, 5}, Cycle{4}, Choose{24, 3}))',
            "Codebook(Alphabet::utf8(4), ReedSolomon{16, 12, 6})",
            'printable("a")',
        ]
        source = "#include <runebook/text/printable.hpp>\n#include <runebook/runebook.hpp>\n"
        source += "using namespace runebook;\n"
        for i, call in enumerate(calls):
            source += f'void f{i}() {{ const auto made = {call}; asm(".long 0x600DC0DE"); }}\n'
        cmake = "add_library(user OBJECT user.cpp)\ntarget_compile_options(user PRIVATE -O2 -S)"
        (assembly,) = self.build_against_install(cmake, {"user.cpp": source}).rglob("user.cpp.o")
        *before, _ = re.split("0x600DC0DE|1611514078", assembly.read_text())
        sections = [re.findall(r"^\t(?:\.section\t)?(\.text\S*)", text, re.M) for text in before]
        self.assertGreaterEqual(len(sections), len(calls))
        self.assertNotIn("unlikely", " ".join(found[-1] for found in sections if found))

    def test_includes_run_one_way(self):
        allowed = layers()
        self.assertEqual({header.parts[0] for header in HEADERS if header.parent.name}, {*allowed})
        for header in HEADERS:
            for used in direct_includes(header) if header.parent.name else ():
                folder, slash, _ = used.partition("/")
                if slash:
                    self.assertIn(folder, allowed[header.parts[0]], f"{header}: {used}")
                else:
                    self.assertIn(used, ("version.hpp", "limits.hpp", "random.hpp"), header)

    def test_the_docs_name_every_header_of_the_top_folder(self):
        text = (ROOT / "docs/api.md").read_text()
        for header in HEADERS:
            if not header.parent.name:
                self.assertRegex(text, rf"(`|runebook/){header}", header)

    def test_the_python_modules_import_one_way(self):
        imports = {
            path.stem: re.findall(r"^\s*from runebook\.(\w+) import", path.read_text(), re.M)
            for path in (ROOT / "python/runebook").glob("*.py")
        }
        self.assertIn("_batch", imports["_tokenizer"])
        graphlib.TopologicalSorter(imports).prepare()  # This raises for a circle.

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
        cmake += f"target_precompile_headers({first} PRIVATE <runebook/runebook.hpp>)\n"
        cmake += "".join(f"target_precompile_headers({n} REUSE_FROM {first})\n" for n in others)
        out = self.build_against_install(
            cmake, {f"{name}.cpp": code for name, code in programs.items()}
        )
        for name, code in programs.items():
            promised = re.findall(r"// Prints: (.*)", code)
            # A line that depends on a random draw or on the machine has no promise, and comes last.
            printed = [line.strip() for line in self.call(out / name).splitlines()]
            self.assertEqual(printed[: len(promised)], promised, name)

    def test_the_links_in_the_docs_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors_of(target), f"{page.name}: {path}")


if __name__ == "__main__":
    unittest.main()
