"""Each way of getting the library gives a program of two translation units that runs."""

import shutil
import unittest

from consumer import BUILD, ROOT, ConsumerCase

SOURCES = {
    "a.cpp": """#include <runebook/runebook.hpp>
        static_assert(RUNEBOOK_VERSION >= 200);
        unsigned width();
        int main() { return runebook::make_codebook().dense("é").cols() == width() ? 0 : 1; }""",
    "b.cpp": """#include <runebook/runebook.hpp>
        unsigned width() { return runebook::make_codebook().dimension(); }""",
}
PROGRAM = "\nadd_executable(app a.cpp b.cpp)\ntarget_link_libraries(app {})\n"


class Consumers(ConsumerCase):
    def test_an_installed_copy_that_has_moved(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        prefix = (self.dir / "first").rename(self.dir / "moved")
        self.assertIn("452", self.call(prefix / "bin" / "runebook", "info"))
        cmake = "find_package(runebook 0.1 REQUIRED COMPONENTS compose compiled)"
        cmake += PROGRAM.format("runebook::compose runebook::compiled")
        self.call(self.build(cmake, SOURCES, f"-DCMAKE_PREFIX_PATH={prefix}") / "app")

    def test_a_package_archive_with_the_flags_of_numerical_code(self):
        """The compiled library had other -m flags, under which Eigen allocates in another way."""
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake")
        (archive,) = self.dir.glob("*.tar.gz")
        shutil.unpack_archive(archive, self.dir / "unpacked")
        (prefix,) = (self.dir / "unpacked").iterdir()
        source = """#include <runebook/runebook.hpp>
            int main() {
              const auto book = runebook::make_codebook("rs-4");
              auto x = book.dense("aé");
              if (book.decode(x) != "aé" || book.top_k(x, 2).ids(1, 0) != 233) return 1;
              if (book.sparse("aé").nonZeros() != 24) return 1;
              const volatile unsigned nan = 0x7FC00000;
              x(1, 5) = std::bit_cast<float>(+nan);
              try { return book.decode(x).empty() ? 2 : 3; } catch (const runebook::RowError&) {}
            }"""
        cmake = "find_package(runebook REQUIRED)" + PROGRAM.format("runebook::compiled")
        flags = ("-DCMAKE_CXX_FLAGS=-O2 -march=native -ffast-math", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call(self.build(cmake, {"a.cpp": source, "b.cpp": ""}, *flags) / "app")
        (library,) = prefix.rglob("librunebook_compiled.a")
        # It may use Eigen's views, but must share none of Eigen's own functions with the caller.
        shared = r"\bW (\S+ )?Eigen::|U (malloc|free)\b"
        self.assertNotRegex(self.call("nm", "-C", library), shared)

    def test_fetch_content_builds_nothing_of_ours(self):
        origin = self.dir / "origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns("build*", ".git", ".*_cache"))
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Copy")):
            self.call("git", *identity, *step, cwd=origin)
        cmake = f"""include(FetchContent)
            FetchContent_Declare(runebook GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(runebook)"""
        out = self.build(cmake + PROGRAM.format("runebook::runebook"), SOURCES)
        self.call(out / "app")
        self.assertEqual(list((out / "_deps" / "runebook-build").rglob("*.o")), [])

    def test_the_compiled_library_needs_no_particular_fmt(self):
        """An active conda environment makes a consumer find another version than ours."""
        undefined = self.call("nm", "-C", "--undefined-only", BUILD / "librunebook_compiled.a")
        self.assertIn("operator new", undefined)
        self.assertNotIn("fmt::", undefined)

    def test_the_run_scripts_leave_the_callers_environments_alone(self):
        conda = self.dir / "conda"
        (conda / "conda-meta").mkdir(parents=True)
        caller = [f"PATH={conda}/bin:/usr/bin:/bin", f"CMAKE_PREFIX_PATH={conda}:/kept"]
        caller += [f"CXX={conda}/bin/c++", "PYTHONPATH=/other/install"]
        script = f"source {ROOT}/.ci/setup.sh; echo x >.packages; need_conda . x; env"
        seen = self.call("env", "-i", *caller, "bash", "-euc", script)
        self.assertNotIn("PYTHONPATH", seen)
        if shutil.which("apt-get"):
            self.assertNotIn(str(conda), seen)
            self.assertIn("CMAKE_PREFIX_PATH=/kept\n", seen)


if __name__ == "__main__":
    unittest.main()
