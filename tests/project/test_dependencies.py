"""Missing and old dependencies. A fetch is pointed at a local folder, so no network is needed."""

import re
import unittest
from pathlib import Path

from consumer import BUILD, ROOT, ConsumerCase

FMT_PROJECT = """cmake_minimum_required(VERSION 3.21)
project(fmt CXX)
add_library(fmt STATIC format.cpp)
"""
OLD_EIGEN = {
    "Eigen3Config.cmake": 'message(FATAL_ERROR "the old Eigen was taken")',
    "Eigen3ConfigVersion.cmake": """set(PACKAGE_VERSION 3.3.9)
        if(NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
          set(PACKAGE_VERSION_COMPATIBLE TRUE)
        endif()""",
}
LIBRARY_ONLY = ("-DRUNEBOOK_EXAMPLES=OFF", "-DRUNEBOOK_COMPOSE=OFF", "-DRUNEBOOK_COMPILED=OFF")


def eigen_folder():
    config = Path(re.search(r"Eigen3_DIR:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[1])
    return next(p / "include/eigen3" for p in config.parents if (p / "include/eigen3").exists())


class Dependencies(ConsumerCase):
    def folder(self, name, files):
        (self.dir / name).mkdir()
        for file, content in files.items():
            (self.dir / name / file).write_text(content)
        return self.dir / name

    def test_a_fetched_library_links_into_a_shared_one(self):
        # A stand-in for fmt, whose global variable links only if it is position-independent.
        source = "int calls = 0;\nint count_call() { return ++calls; }"
        fmt = self.folder("fmt", {"CMakeLists.txt": FMT_PROJECT, "format.cpp": source})
        cmake = f"""add_subdirectory("{ROOT}" runebook)
            add_library(plugin SHARED a.cpp)
            target_link_libraries(plugin runebook::runebook)"""
        self.build(
            cmake,
            {"a.cpp": "int count_call();\nint use() { return count_call(); }"},
            "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON",
            f"-DFETCHCONTENT_SOURCE_DIR_FMT={fmt}",
        )

    def test_a_fetched_eigen_is_installed_and_no_test_is_built_unless_wanted(self):
        hidden = "-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON"
        fetched = f"-DFETCHCONTENT_SOURCE_DIR_EIGEN3={eigen_folder()}"
        self.call(
            "cmake", "-S", ROOT, "-B", "own", hidden, fetched, "-DBUILD_TESTING=OFF", *LIBRARY_ONLY
        )
        self.assertFalse((self.dir / "own" / "tests").exists())
        self.call("cmake", "--install", "own", "--prefix", self.dir / "prefix")
        cmake = """find_package(runebook REQUIRED)
            add_executable(app a.cpp)
            target_link_libraries(app runebook::runebook)"""
        source = "#include <runebook/base/element_type.hpp>\nint main() {}"
        self.build(cmake, {"a.cpp": source}, hidden, f"-DCMAKE_PREFIX_PATH={self.dir / 'prefix'}")

    def test_an_old_eigen_is_passed_over(self):
        old = f"-DEigen3_DIR={self.folder('old', OLD_EIGEN)}"
        self.call("cmake", "-S", ROOT, "-B", "own", old, "-DBUILD_TESTING=OFF", *LIBRARY_ONLY)


if __name__ == "__main__":
    unittest.main()
