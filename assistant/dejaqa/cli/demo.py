"""`demo`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Option


def demo(
    serve: Annotated[
        bool, Option("--serve", help="Keep the service up afterwards, to play with.")
    ] = False,
    shop: Annotated[
        bool, Option("--shop", help="Only run the shop, on port 8000, for the manual's examples.")
    ] = False,
    port: Annotated[
        int, Option("--port", min=0, max=65535, help="Of the service.", show_default="a free one")
    ] = 0,
) -> None:
    """The whole story on a bundled local service, with no key, network or set-up."""
    from dejaqa.cli.output import show
    from dejaqa.demo.story import run_demo, run_shop

    if shop:
        return run_shop(show, port or 8000)
    installed = Path(sys.executable).with_name("dejaqa")
    return run_demo(show, "dejaqa" if shutil.which("dejaqa") else str(installed), serve, port)
