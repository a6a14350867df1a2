"""Other people's programs that these tests run."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).parent
BIN = HERE / "node_modules" / ".bin"
UV = Path(sys.executable).with_name("uv")
# For installers and the model's download. It is read on import, before the fixtures close the network.
ONLINE = {name: value for name, value in os.environ.items() if not name.startswith("MCP_")}


def with_node(environment):
    """Our own Node first, because the conformance suite needs a newer one than many machines have."""
    return environment | {"PATH": f"{BIN}{os.pathsep}{environment['PATH']}"}
