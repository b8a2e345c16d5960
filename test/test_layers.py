"""Imports point one way."""

import ast
import subprocess
import sys
from pathlib import Path

import find3d_ros

PACKAGE = Path(find3d_ros.__file__).parent
LAYERS = [
    {"errors", "recent", "demo"},
    {"config", "results", "ontology"},
    {"scene", "models", "hand"},
    {"tasks", "streams", "rendering", "output"},
    {"recordings", "graph"},
    {"query", "acting"},
    {"answering", "early", "baselines", "parts", "simulation"},
    {"perception"},
    {"evaluation"},
    {"training"},
    {"ros"},
    {"cli"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
GENERATED = {"msg", "srv", "action"}


def imports():
    """(top-level part of the package, file, module that it imports) for every import."""
    for path in PACKAGE.rglob("*.py"):
        owner = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((owner, path, (prefix + alias.name).split(".")) for alias in node.names)


def test_no_layer_imports_one_above_or_beside_it():
    wrong = {
        f"{path.relative_to(PACKAGE)} imports {module[1]}"
        for owner, path, module in imports()
        if module[0] == "find3d_ros"
        and module[1] not in {owner, *GENERATED}
        and RANK[module[1]] >= RANK[owner]
    }
    assert not wrong


def test_only_the_ros_layer_imports_ros():
    users = {owner for owner, _, module in imports() if module[0] == "rclpy" or module[0].endswith("_msgs")}
    assert users == {"ros"}


def test_help_imports_no_model_library():
    script = (
        "import sys; from find3d_ros.cli.main import build_parser as b; b(); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_query_runs_no_model():
    """Of `models`, it may know only the names of the panel network's classes."""
    used = {
        ".".join(module[1:3])
        for owner, _, module in imports()
        if owner == "query" and module[0] == "find3d_ros"
    }
    assert not {name for name in used if name.startswith("models")} - {"models.panel_maps"}
    assert not used & {"graph.builder", "graph.index", "graph.looks", "graph.revision"}
