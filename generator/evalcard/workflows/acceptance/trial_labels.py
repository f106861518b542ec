"""How a trial records an acceptance scenario: `accept` writes these names and the site reads them."""

ID, LAYER, KIND = "id", "layer", "kind"
"""Labels."""

NO_LAYER = "other"

LIVE, DETERMINISTIC = "live", "deterministic"
"""The two kinds."""

THEN, COMMAND, REQUIRES = "then: ", "command: ", "requires: "
"""The starts of a failure's notes, after the one that says what happened."""
