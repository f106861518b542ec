"""Code that runs inside the team's command. It may meet any version of Python or Node, and no evalcard."""
