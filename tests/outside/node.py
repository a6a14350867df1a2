import os
from pathlib import Path

HERE = Path(__file__).parent
BIN = HERE / "node_modules" / ".bin"


def with_node(environment):
    """Our own Node first, because the conformance suite needs a newer one than many machines have."""
    return environment | {"PATH": f"{BIN}{os.pathsep}{environment['PATH']}"}
