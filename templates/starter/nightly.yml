{% if not private %}
# Needs Settings > Pages > Source set to "GitHub Actions".
{% endif %}
name: Scorecard

on:
  push:
    branches: [<< branch >>]
  schedule:
    # Off the hour, when GitHub most often delays or drops scheduled jobs.
    # In a public repository, GitHub turns this workflow off after 60 days without activity.
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  scorecard:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # One at a time. A run that is waiting gives way to the next; add `queue: max` to keep them all.
    concurrency:
      group: evalcard
    permissions:
      contents: write # to push the results branch
{% if not private %}
      pages: read # to learn who can read the site
    outputs:
      deployment: ${{ steps.scorecard.outputs.deployment }}
{% endif %}
    steps:
{% include "steps.yml" %}
          publish: << "artifact" if private else "pages" >>
{% if not private %}
          defer-deployment: true
          # A private repository's site stays an artifact unless its Pages are private too, or you uncomment this.
          # public: true
{% endif %}
          # Fails below the threshold, or on a real drop. For one alone: `threshold` or `no-regression`.
          gate: both
        env:
          # With this secret, such as a Slack webhook, the team hears when an incident begins and ends.
          EVALCARD_NOTIFY: ${{ secrets.EVALCARD_NOTIFY }}
{% if not private %}

  # A job of its own, so that an environment which refuses or delays it costs no evaluation.
  deploy:
    needs: scorecard
    # A red night is published too.
    if: ${{ !cancelled() && needs.scorecard.outputs.deployment != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: evalcard-deploy
    permissions:
      contents: read
      pages: write
      id-token: write # Pages checks where a deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page-url }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - name: Deploy
        id: deploy
        uses: << action >>
        with:
          deployment: ${{ needs.scorecard.outputs.deployment }}
{% endif %}
