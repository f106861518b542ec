# Checks the sources in data/candidates/registry.yaml. It never accepts a report: a person does.
name: Candidate watch

on:
  schedule:
    # Weekly, to match `cadence_hours`, and hours away from the nightly job.
    - cron: "43 9 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  watch:
    if: ${{ github.ref_name == github.event.repository.default_branch || github.event_name == 'schedule' }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency:
      group: watch
    permissions:
      contents: write # to commit the report
    outputs:
      commit: ${{ steps.record.outputs.commit }}
    steps:
      - uses: actions/checkout@v7
        with:
          # The branch as it is now, with any report accepted while this job waited its turn.
          ref: ${{ github.ref }}
          persist-credentials: false

      - name: Install evalcard
        run: |
          python3 -m venv "$RUNNER_TEMP/evalcard"
          "$RUNNER_TEMP/evalcard/bin/pip" install --quiet --constraint constraints.txt .
          echo "$RUNNER_TEMP/evalcard/bin" >> "$GITHUB_PATH"

      # Give each `token_env` of the registry its secret here, under `env`.
      # An example registry is skipped: no report is written, and so nothing is published.
      - name: Watch
        id: watch
        run: |
          status=0
          evalcard watch > "$RUNNER_TEMP/watch.txt" || status=$?
          sed 's/^/    /' "$RUNNER_TEMP/watch.txt" >> "$GITHUB_STEP_SUMMARY"
          echo "status=$status" >> "$GITHUB_OUTPUT"
          [ "$status" = 0 ] || [ "$status" = 2 ]

      # On this branch, so that the nightly's site has the report too.
      - name: Commit the report
        id: record
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -n "$(git status --porcelain -- data/candidates/reports)" ] || exit 0
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add data/candidates/reports
          git commit --quiet -m "Record the candidate watch of $(date -u +%F)"
          gh auth setup-git
          git pull --quiet --rebase origin "$GITHUB_REF"
          git push --quiet origin "HEAD:$GITHUB_REF"
          echo "commit=$(git rev-parse HEAD)" >> "$GITHUB_OUTPUT"

      - name: Fail if someone must act
        if: ${{ steps.watch.outputs.status == '2' }}
        run: |
          echo "::error::The candidate watch needs a person; the job summary says why."
          exit 2

  scorecard:
    needs: watch
    # Also after a failure: a report that needs a person is published like any other.
    if: ${{ !cancelled() && needs.watch.outputs.commit != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # The nightly's group: both build the whole site, so they must take turns.
    concurrency:
      group: nightly
    permissions:
      contents: write # the action keeps history.jsonl on the results branch
      pages: read # to learn who can read the site
    outputs:
      deployment: ${{ steps.scorecard.outputs.deployment }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ needs.watch.outputs.commit }}
          persist-credentials: false

      - name: Build
        id: scorecard
        uses: ./
        with:
          # A red evaluation is the nightly's to report.
          gate: none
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
