# Needs Settings > Pages > Source set to "GitHub Actions".
name: Nightly

on:
  schedule:
    # Off the hour, when GitHub most often delays or drops scheduled jobs.
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  scorecard:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    concurrency:
      group: nightly
    permissions:
      contents: write # to push the results branch
      pages: read # to learn who can read the site
    outputs:
      deployment: ${{ steps.scorecard.outputs.deployment }}
    steps:
      - uses: actions/checkout@v7
        with:
          # Keeps the token off the disk while the evaluation runs.
          persist-credentials: false

      - name: Install
        run: make .venv/.installed-dev

      - name: Run the acceptance matrix
        # Shorter than the job's limit, so that a hung evaluation still leaves time to publish.
        timeout-minutes: 60
        # A miss is for the gate to judge; no results at all still fail the job.
        continue-on-error: true
        run: .venv/bin/evalcard accept --suite evalcard --into new-results

      # Runs even if the evaluation failed: a bad night is published too.
      - name: Record, publish and gate
        id: scorecard
        if: ${{ !cancelled() }}
        uses: ./
        with:
          results: new-results
          gate: both
          # The output of a failed command, to reproduce it by.
          keep-text: true
          defer-deployment: true

  # A job of its own, so that an environment which refuses or delays it costs no evaluation.
  deploy:
    needs: scorecard
    # A red night is published too.
    if: ${{ !cancelled() && needs.scorecard.outputs.deployment != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: nightly-deploy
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
        uses: ./
        with:
          deployment: ${{ needs.scorecard.outputs.deployment }}
