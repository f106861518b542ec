"""evalcard preview"""

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Paths, inputs_from


def preview(paths: Paths = None, config: ConfigFile = None, at: At = None) -> None:
    """Show how files would be read, and draft a source for the rest. Writes nothing.

    Example: evalcard preview results/
    """
    from evalcard.starter.preview.groups import look
    from evalcard.starter.preview.text import describe

    inputs = inputs_from(paths, config, at)
    redactor = inputs.config.redactor()
    for text in describe(look(inputs), inputs):
        console.say(redactor.text(text))
