"""The evalcard command."""

import atexit
import errno
import gc
import io
import os
import sys
import tempfile
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from evalcard.cli import (
    accept,
    add,
    bisect,
    build,
    compare,
    confirm,
    console,
    diff,
    export,
    gate,
    grade,
    import_logs,
    init,
    inspect,
    notify,
    preview,
    query,
    replay,
    review,
    schema,
    serve,
    validate,
    watch,
)
from evalcard.support.disk_space import NO_ROOM
from evalcard.support.errors import BadFilesError, EvalcardError
from evalcard.support.parallel import allowing_second_core
from evalcard.support.processes import interrupt_on_termination

COMMANDS: dict[str, dict[str, Callable[..., object]]] = {
    "Make the scorecard": {
        "preview": preview.preview,
        "init": init.init,
        "add": add.add,
        "build": build.build,
        "serve": serve.serve,
    },
    "Did something break, since when, and why": {
        "gate": gate.gate,
        "diff": diff.diff,
        "compare": compare.compare,
        "confirm": confirm.confirm,
        "bisect": bisect.bisect,
        "notify": notify.notify,
    },
    "Work with the data": {
        "review": review.review,
        "query": query.query,
        "export": export.export,
        "validate": validate.validate,
        "schema": schema.schema,
    },
    "Test and promote agents (optional)": {
        "replay": replay.replay,
        "grade": grade.grade,
        "import": import_logs.import_logs,
        "inspect": inspect.inspect,
        "accept": accept.accept,
        "watch": watch.watch,
    },
}


class _CommandsByTask(TyperGroup):
    """Lists the commands under headings. Typer does that only in its boxed help, which is slow to load."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:8}", self.commands[name].get_short_help_str(80)) for name in names]
                )


app = typer.Typer(
    cls=_CommandsByTask,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in COMMANDS.values():
    for name, command in group.items():
        app.command(name)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"evalcard {version('evalcard')}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Turn LLM evaluation results into a static scorecard that says whether something really broke,
    since when, and why.

    To look at your results: evalcard serve FOLDER

    Exit status: 0 for success, 1 if the command could not run, and 2 if it ran and a check failed.
    """
    # A server has threads of its own.
    if context.invoked_subcommand != "serve":
        context.with_resource(allowing_second_core())


def _explain(error: OSError) -> str:
    fault = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    # Sites and run files name their own disk; what is left is mostly rows waiting in the temporary folder.
    if error.errno in NO_ROOM and tempfile.tempdir:
        return f"{fault}; make room for the output and in {tempfile.tempdir}, or set TMPDIR to another folder"
    return fault


def _run(arguments: list[str] | None) -> int:
    try:
        return int(app(arguments, prog_name="evalcard", standalone_mode=False) or 0)
    except RuntimeError as error:
        # DuckDB turns an interrupt into one of these, and Path.resolve a loop of links.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        if isinstance(cause := error.__context__, OSError) and cause.errno == errno.ELOOP:
            raise cause from None
        raise


def main(arguments: list[str] | None = None) -> int:
    # Reading makes millions of small containers and few cycles; frequent collections only slow it.
    gc.set_threshold(2_000_000, 20, 20)
    # Nor is the last collection worth its time, when the process is about to end.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        with interrupt_on_termination():
            return _run(arguments)
    except typer.TyperException as error:
        # Typer would exit with 2, which here means that a gate said no.
        if arguments == [] or (arguments is None and len(sys.argv) == 1):
            console.tell(error.format_message())
        else:
            console.error(f"{error.format_message()}\nSee: evalcard --help")
    except BadFilesError as error:
        for message in error.messages:
            console.error(message)
    except EvalcardError as error:
        console.error(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        console.error(_explain(error))
    except (typer.Abort, KeyboardInterrupt):
        console.tell("Interrupted.")
    return console.COULD_NOT_RUN
