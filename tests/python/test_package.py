"""The stubs match the extension, and the examples and the programs in the docs run."""

import ast
import doctest
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import runebook
from distributed import LocalCluster

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = [
    pytest.param(code, id=f"{page.stem}-{i}")
    for page in (
        ROOT / "README.md",
        *(ROOT / "docs" / f"{x}.md" for x in ("python", "chain", "classifying")),
    )
    for i, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
]


def test_the_stubs_name_all_of_the_extension():
    def check(nodes, owner):
        stubs = {
            n.target.id if isinstance(n, ast.AnnAssign) else getattr(n, "name", "__") for n in nodes
        }
        assert {n for n in vars(owner) if not n.startswith("__")} <= stubs
        assert all(hasattr(owner, name) for name in stubs if not name.startswith("_"))
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                check(node.body, getattr(owner, node.name))

    stub = Path(runebook.__file__).with_name("_core.pyi")
    check(ast.parse(stub.read_text()).body, runebook._core)


def test_the_files_of_release_0_2():
    folder = ROOT / "tests" / "data" / "released-0.2"
    printed = subprocess.check_output([sys.executable, "-B", "open.py"], cwd=folder, text=True)
    assert printed == (folder / "expected-python.txt").read_text()


def test_importing_needs_only_numpy():
    code = "import sys, runebook; assert not {'torch', 'scipy', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_examples_in_the_docstrings():
    modules = [module for name, module in sys.modules.items() if name.startswith("runebook")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert not any(result.failed for result in results)


def test_the_notices_of_what_is_built_in_are_installed():
    (notices,) = (file for file in metadata.files("runebook") if file.name == "NOTICES")
    for owner in ("Wenzel Jakob", "Goetghebuer", "Victor Zverovich", "Unicode, Inc", "Mozilla"):
        assert owner in notices.read_text()


@pytest.mark.parametrize("code", PROGRAMS)
def test_the_programs_in_the_docs(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# Prints: (.*)", code)


def test_a_cluster_encodes_parquet_as_one_process_does(tmp_path):
    texts = [None if i % 7 == 0 else f"e\u0301 {i} 😀" * (i % 5) for i in range(900)]
    (tmp_path / "in").mkdir()
    for name, part in (("a", texts[:700]), ("b", texts[700:])):
        pq.write_table(
            pa.table({"text": part}), tmp_path / "in" / f"{name}.parquet", row_group_size=300
        )

    def encode(name, *options):
        script = ROOT / "examples" / "python" / "encode_parquet.py"
        subprocess.run([sys.executable, script, "in", name, *options], cwd=tmp_path, check=True)
        return pq.read_table(tmp_path / name).to_pydict()

    ids = [runebook.Tokenizer().ids(text or "").tolist() for text in texts]
    expected = {"text": texts, "input_ids": ids}
    assert encode("alone", "--workers", "0") == encode("local") == expected
    with LocalCluster(n_workers=1, dashboard_address=None) as cluster:
        assert encode("remote", "--scheduler", cluster.scheduler_address) == expected
