"""Neither the Python modules nor the Rust modules of the package have an import cycle."""

import ast
import graphlib
import re
from pathlib import Path

PACKAGE_ROOT = Path(__file__).parents[1]


def list_python_imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level == 1:
            yield from [node.module] if node.module else [alias.name for alias in node.names]


def assert_acyclic(graph):
    assert any(graph.values())
    graphlib.TopologicalSorter(graph).prepare()  # Raises a `CycleError` that lists the cycle.


def read_sources(pattern):
    return {path.stem: path.read_text() for path in PACKAGE_ROOT.glob(pattern)}


def test_python_imports_are_acyclic():
    sources = read_sources("featline/*.py")
    graph = {name: set(list_python_imports(source)) for name, source in sources.items()}
    rust_source = "".join(read_sources("src/*.rs").values())
    graph["_featline"] = re.findall(r'import\("featline\.(\w+)"\)', rust_source)
    assert_acyclic(graph)


def test_rust_imports_are_acyclic():
    sources = read_sources("src/*.rs")
    assert_acyclic(
        {name: re.findall(r"(?<!\$)\bcrate::(\w+)", source) for name, source in sources.items()}
    )
