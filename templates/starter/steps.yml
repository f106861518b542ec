      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      # As it stands, this workflow uses the results that are committed.
      # To evaluate here too, fill in this step and uncomment `results` below.
      # - name: Evaluate
      #   continue-on-error: true # a miss is for the gate to judge; no results at all still fail the job
      #   timeout-minutes: 60
      #   run: << evaluate >>

      # Runs even if an earlier step failed, so that a bad night is published too.
      - name: Scorecard
        id: scorecard
        if: ${{ !cancelled() }}
        uses: << action >>
        with:
{% if config %}
          config: << config >>
{% endif %}
          # results: << results >>
          # To settle a suspicion at once, rerun some scenarios; see `evalcard confirm --help`.
          # confirm-command: << rerun >>
{% if harness %}
          # harness: << harness >>
{% endif %}
