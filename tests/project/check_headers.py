"""Each header compiles alone. This is slow and tests no behaviour, so it runs with the linters."""

import functools
import unittest

from consumer import HEADERS, ConsumerCase, direct_includes

# Precompiling the headers that a file includes anyway saves time and hides nothing.
HEAVY = (["codebook/codebook", "base/matrix", "base/common"], ["simd/dispatch"])


@functools.cache
def included_by(header):
    """With runebook::compiled, a header does not include the -inl file at its end."""
    names = [n for n in direct_includes(header) if "-inl" not in n or "-inl" in str(header)]
    return set(names).union(*map(included_by, names))


def heavy_includes(header):
    choices = ([name for name in names if f"{name}.hpp" in included_by(header)] for names in HEAVY)
    return " ".join(f"<runebook/{names[0]}.hpp>" for names in choices if names)


class Headers(ConsumerCase):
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


if __name__ == "__main__":
    unittest.main()
