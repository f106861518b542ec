{% if not private %}
# Needs Settings > Pages > Source set to "GitHub Actions".
{% endif %}
name: Scorecard

on:
  push:
    branches: [<< branch >>]
  schedule:
    # Off the hour, when GitHub most often delays or drops scheduled jobs.
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

# An older night must not be published after a newer one.
concurrency:
  group: evalcard
  cancel-in-progress: false

jobs:
  scorecard:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write # to push the results branch
{% if not private %}
      pages: write
      id-token: write # Pages checks where a deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.scorecard.outputs.page-url }}
{% endif %}
    steps:
{% include "steps.yml" %}
          publish: << "artifact" if private else "pages" >>
{% if not private %}
          # A private repository's site stays an artifact unless its Pages are private too, or you uncomment this.
          # public: true
{% endif %}
          # Fails below the threshold, or on a real drop. For one alone: `threshold` or `no-regression`.
          gate: both
        env:
          # With this secret, such as a Slack webhook, the team hears when an incident begins and ends.
          EVALCARD_NOTIFY: ${{ secrets.EVALCARD_NOTIFY }}
