"""The little of GitHub's ${{ }} language that the action and the generated workflows use."""

import re

_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")
_TOKEN = re.compile(r"'[^']*'|[a-z][\w.-]*(?:\(\))?|&&|\|\||!(?!=)")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "cancelled()": "False"}


def fill(value, context):
    if not isinstance(value, str):
        return str(value).lower()
    return _EXPRESSION.sub(lambda match: fill(_evaluate(match[1], context), {}), value)


def _evaluate(expression, context):
    def python(match):
        token = match[0]
        if token.startswith("'") or token in _OPERATORS:
            return _OPERATORS.get(token, token)
        # An output or a secret that was never set is empty; any other unknown name is a typing error.
        return repr(
            context.get(token, "") if token.startswith(("steps.", "secrets.", "needs.")) else context[token]
        )

    return eval(_TOKEN.sub(python, expression), {"__builtins__": {}})
