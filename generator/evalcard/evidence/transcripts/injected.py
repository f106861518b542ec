"""Tell what a person typed from what a client sends in the user's name."""

import re

_TAGS = (
    r"command-(?:name|message|args)|local-command-\w+|bash-(?:input|stdout|stderr)|ide_\w+|task-notification",
    r"system[-_](?:reminder|notification)|user-prompt-submit-hook|skill(?:-context)?|subagent_notification",
    r"environment_context|user_instructions|user_shell_command|turn_aborted",
)
_OPENING = re.compile(
    rf"\s*(?:<(?:{'|'.join(_TAGS)})[ >]|\[Request interrupted by user|# AGENTS\.md instructions)"
)
# A client may put its context in front of the prompt, in the same text.
_CONTEXT = re.compile(r"(?s)\s*<(system[-_]reminder|ide_\w+)>.*?</\1>")
_COMMAND = re.compile(r"(?s)\s*<(command-(?:name|message|args)|bash-input)>(.*?)</\1>")


def is_injected(text: str) -> bool:
    start = 0
    while context := _CONTEXT.match(text, start):
        start = context.end()
    return bool(_OPENING.match(text, start)) or (start > 0 and not text[start:].strip())


def typed_command(text: str) -> str:
    """Recover a slash command or a shell escape as it was typed, without the tags that the client logs it in."""
    parts, start = {}, 0
    while part := _COMMAND.match(text, start):
        parts[part[1]], start = part[2].strip(), part.end()
    if "bash-input" in parts:
        return f"! {parts['bash-input']}"
    return f"{parts.get('command-name', '')} {parts.get('command-args', '')}".strip()
