name: evalcard
description: Record evaluation results, publish the scorecard, report on pull requests, and gate.

inputs:
  results:
    description: >-
      What this job's evaluation wrote: files, folders or patterns, one to a line.
      Leave it out to use only the results that are committed.
    default: ""
  suite:
    description: Replaces the suite's name in `results`.
    default: ""
  candidate:
    description: Replaces the candidate's name in `results`.
    default: ""
  confirm-command:
    description: >-
      Reruns what looks wrong before the report and the gate, as `evalcard confirm --command` does.
      The token is not in its environment.
    default: ""
  harness:
    description: "`pytest`, `promptfoo` or `inspect`. With it, `confirm-command` is your usual command, and evalcard adds the selection."
    default: ""
  config:
    description: The configuration, if it is not evalcard.toml.
    default: ""
  branch:
    description: The branch that keeps runs and history.jsonl, or `current` for the one that the job runs on.
    default: evalcard-results
  publish:
    description: "`pages`, `branch` (gh-pages), `artifact` or `none`."
    default: pages
  public:
    description: "`true` publishes a private repository's site even where anyone can read it. Otherwise it is kept as an artifact."
    default: "false"
  defer-deployment:
    description: "`true` leaves the deployment to Pages to a later job, which is given the output `deployment`."
    default: "false"
  deployment:
    description: That output of an earlier job. Given this, the action deploys that job's site and does nothing else.
    default: ""
  retention-days:
    description: How long a site is kept as an artifact.
    default: "14"
  gate:
    description: "`threshold` needs a passing run, `no-regression` blocks only real drops, `both` does both, and `none` only reports."
    default: threshold
  keep-text:
    description: "`true` also commits redacted inputs and outputs, enough to show the answers before and after a fall."
    default: "false"
  prune:
    description: "`true` drops history lines whose runs are gone."
    default: "false"
  comment-key:
    description: Jobs with different keys keep separate comments. By default, each job of a matrix has its own.
    default: ${{ strategy.job-index }}
  python:
    description: Python 3.11 or later.
    default: python3
  token:
    description: Pushes the results and writes the comment.
    default: ${{ github.token }}

outputs:
  passed:
    description: "`true` if the gate passed and nothing else went wrong."
    value: ${{ steps.gate.outcome == 'success' }}
  site:
    description: The folder of the built site; empty on a pull request.
    value: ${{ steps.scorecard.outputs.site }}
  page-url:
    description: The site's address on GitHub Pages.
    value: ${{ steps.publish.outputs.page-url }}
  deployment:
    description: With `defer-deployment`, what a later job needs to deploy the site; empty if there is none to deploy.
    value: ${{ steps.hand-over.outputs.deployment }}

runs:
  using: composite
  steps:
    # `evalcard init` copies this file beside a wheel; in evalcard's own repository it is beside the source.
    - name: Name the installation
      id: install
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
      run: |
        key=$("$INPUT_PYTHON" -I - "$GITHUB_ACTION_PATH" <<'PYTHON'
        import hashlib, pathlib, platform, sys
        folder = pathlib.Path(sys.argv[1])
        digest = hashlib.sha256(repr((sys.version, sys.executable, platform.machine(), platform.libc_ver())).encode())
        for pattern in ("constraints.txt", "*.whl", "pyproject.toml", "generator/evalcard/**/*", "templates/**/*"):
            for path in sorted(folder.glob(pattern)):
                if path.is_file() and path.suffix != ".pyc":
                    digest.update(str(path.relative_to(folder)).encode() + path.read_bytes())
        print("evalcard-python-" + digest.hexdigest()[:24])
        PYTHON
        )
        {
          echo "key=$key"
          echo "folder=$RUNNER_TEMP/$key"
          echo "python=$RUNNER_TEMP/$key/bin/python"
        } >> "$GITHUB_OUTPUT"

    - name: Restore the installation
      id: cache
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.install.outputs.key }}
        path: ${{ steps.install.outputs.folder }}

    - name: Install evalcard
      if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
        FOLDER: ${{ steps.install.outputs.folder }}
        # As variables, the pins also reach the tools that build from source. Newer pips need the second.
        PIP_CONSTRAINT: constraints.txt
        PIP_BUILD_CONSTRAINT: constraints.txt
      run: |
        "$INPUT_PYTHON" -I -m venv "$FOLDER"
        cd "$GITHUB_ACTION_PATH"
        if [ -f pyproject.toml ]; then package=(.); else package=(./*.whl); fi
        "$FOLDER/bin/python" -I -m pip install --quiet --disable-pip-version-check "${package[@]/%/[notify]}"

    # Now, since actions/cache alone saves nothing after a red night.
    - name: Save the installation
      if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.install.outputs.key }}
        path: ${{ steps.install.outputs.folder }}

    - name: Add the results, build and report
      id: scorecard
      if: ${{ inputs.deployment == '' }}
      shell: bash
      env:
        EVALCARD_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_CANDIDATE: ${{ inputs.candidate }}
        INPUT_CONFIRM_COMMAND: ${{ inputs.confirm-command }}
        INPUT_HARNESS: ${{ inputs.harness }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_PUBLIC: ${{ inputs.public }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_KEEP_TEXT: ${{ inputs.keep-text }}
        INPUT_PRUNE: ${{ inputs.prune }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_JOB_TOKEN: ${{ github.token }}
      # -I: neither the checkout nor the job's PYTHONPATH may shadow a module.
      run: '"$EVALCARD_PYTHON" -I -m evalcard.action run'

    - name: Upload the site as an artifact
      if: ${{ steps.scorecard.outputs.publish == 'artifact' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.scorecard.outputs.artifact }}
        path: ${{ steps.scorecard.outputs.site }}
        retention-days: ${{ inputs.retention-days }}

    - name: Upload the site for Pages
      id: upload
      if: ${{ steps.scorecard.outputs.publish == 'pages' }}
      uses: actions/upload-pages-artifact@v5
      with:
        name: ${{ steps.scorecard.outputs.artifact }}
        path: ${{ steps.scorecard.outputs.site }}

    # A push made with the job's token starts no other workflow, so this workflow deploys for itself.
    - name: Publish, and check what is served
      id: publish
      if: ${{ inputs.deployment != '' || steps.scorecard.outputs.publish == 'branch' || (steps.scorecard.outputs.publish == 'pages' && inputs.defer-deployment != 'true') }}
      shell: bash
      env:
        EVALCARD_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_PUBLISH: ${{ steps.scorecard.outputs.publish }}
        INPUT_SITE: ${{ steps.scorecard.outputs.site }}
        INPUT_DEPLOYMENT: ${{ inputs.deployment }}
        INPUT_STAMP: ${{ steps.scorecard.outputs.stamp }}
        INPUT_COMMIT: ${{ steps.scorecard.outputs.commit }}
        INPUT_ARTIFACT_ID: ${{ steps.upload.outputs.artifact_id }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_JOB_TOKEN: ${{ github.token }}
      run: '"$EVALCARD_PYTHON" -I -m evalcard.action publish'

    # After the site, which a message links to. Only a night that has EVALCARD_NOTIFY names an outbox.
    - name: Notify
      if: ${{ !cancelled() && steps.scorecard.outputs.outbox != '' }}
      shell: bash
      env:
        EVALCARD_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_OUTBOX: ${{ steps.scorecard.outputs.outbox }}
        INPUT_BRANCH: ${{ steps.scorecard.outputs.branch }}
        INPUT_URL: ${{ steps.scorecard.outputs.url || steps.publish.outputs.page-url }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$EVALCARD_PYTHON" -I -m evalcard.action notify'

    # After the messages, whose record is this job's last push.
    - name: Hand the deployment over
      id: hand-over
      if: ${{ steps.scorecard.outputs.publish == 'pages' && inputs.defer-deployment == 'true' }}
      shell: bash
      env:
        EVALCARD_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_STAMP: ${{ steps.scorecard.outputs.stamp }}
        INPUT_COMMIT: ${{ steps.scorecard.outputs.commit }}
        INPUT_BRANCH: ${{ steps.scorecard.outputs.branch }}
        INPUT_ARTIFACT_ID: ${{ steps.upload.outputs.artifact_id }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$EVALCARD_PYTHON" -I -m evalcard.action hand-over'

    # Last, so that a red night is published like a green one.
    - name: Gate
      id: gate
      if: ${{ inputs.deployment == '' }}
      shell: bash
      env:
        EVALCARD_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_PASSED: ${{ steps.scorecard.outputs.passed }}
      run: '"$EVALCARD_PYTHON" -I -m evalcard.action conclude'
