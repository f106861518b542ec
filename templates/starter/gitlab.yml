# For a run every night, add a schedule for the default branch under Build > Pipeline schedules.
# Under Settings > CI/CD > Variables, add these, masked:
#   EVALCARD_TOKEN   an access token with the role Developer and the scope `api`, to push results and to comment
#   EVALCARD_NOTIFY  if the team should hear when an incident begins and ends: a Slack webhook, for example

.evalcard:
  # Any image with git, and Python 3.11 or later.
  image: python:3.13
  timeout: 90 minutes
  needs: []
  variables:
    EVALCARD_BRANCH: evalcard-results
{% if config %}
    EVALCARD_CONFIG: << config >>
{% endif %}
    # EVALCARD_RESULTS: << results >>
    # To settle a suspicion at once, rerun some scenarios; see `evalcard confirm --help`.
    # EVALCARD_CONFIRM_COMMAND: << rerun >>
{% if harness %}
    # EVALCARD_HARNESS: << harness >>
{% endif %}
  script:
    # As it stands, this job uses the results that are committed.
    # To evaluate here too, fill in the line below and uncomment EVALCARD_RESULTS.
    # A miss is for the gate to judge; no results at all still fail the job.
    # - env -u EVALCARD_TOKEN -u EVALCARD_NOTIFY timeout 60m << evaluate >> || true
    - |
      (
        evalcard=$(mktemp -d)
        trap 'rm -rf "$evalcard"' EXIT
        python3 -I -m venv "$evalcard"
        "$evalcard/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint << folder >>/constraints.txt "$(echo << folder >>/*.whl)[notify]"
        "$evalcard/bin/python" -I -m evalcard.action gitlab
      )
  artifacts:
    when: always
    paths: [evalcard-out]
    expire_in: 14 days

evalcard:
  extends: .evalcard
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: evalcard
  variables:
    EVALCARD_PUBLISH: << "artifact" if private else "pages" >>
{% if not private %}
    # A private project's site stays an artifact unless its Pages are private too, or you uncomment this.
    # EVALCARD_PUBLIC: "true"
{% endif %}
    # Fails below the threshold, or on a real drop. For one alone: `threshold` or `no-regression`.
    EVALCARD_GATE: both

evalcard-report:
  extends: .evalcard
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    EVALCARD_GATE: no-regression
{% if not private %}

# A job of its own, since GitLab deploys only from one that succeeds, and a red night is published too.
evalcard-pages:
  image: python:3.13
  needs: [evalcard]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  resource_group: evalcard-pages
  variables:
    GIT_LFS_SKIP_SMUDGE: "1"
  script:
    - |
      [ -d evalcard-out/public ] || { echo "There is no site for Pages; the job evalcard says why."; exit 3; }
      read -r branch built < evalcard-out/results
      newest=$(git ls-remote origin "$branch")
      [ "${newest%%[[:space:]]*}" = "$built" ] || { echo "Not deployed, since $branch has moved on."; exit 3; }
  allow_failure:
    exit_codes: 3
  pages:
    publish: evalcard-out/public
  artifacts:
    paths: [evalcard-out/public]
    expire_in: 1 day
{% endif %}
