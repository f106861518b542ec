"""evalcard serve"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Paths, inputs_from


def serve(
    paths: Paths = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 picks a free one.")
    ] = 8000,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Show the site in a browser. It rebuilds when an input changes, and leaves your site folder alone.

    Example: evalcard serve --port 8080
    """
    from evalcard.cli.live_site import LiveSite
    from evalcard.model.config import DEFAULT_FILE

    with TemporaryDirectory(prefix="evalcard-") as folder:
        live = LiveSite(
            lambda: replace(inputs_from(paths, config, at), out=Path(folder)),
            config or DEFAULT_FILE,
            console.error,
        )
        live.rebuild()
        with live.serving(Path(folder), port) as address, suppress(KeyboardInterrupt):
            console.say(f"Serving {address} (Ctrl+C stops)")
            for _ in live.rebuilds():
                console.tell("Rebuilt.")
