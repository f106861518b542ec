"""Send the team one message when an incident or an outage begins, and one when it ends."""
