# Turns a failed CI run into annotations on the lines at fault, and marks them fixed when it passes.
name: curiam diagnosis
# curiam reads the run's logs and code as data, and executes nothing from them.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [CI]
    types: [completed]
permissions: {}
jobs:
  diagnose:
    name: diagnose
    # A pass matters only where there can be a pull request with an earlier diagnosis.
    if: >-
      github.event.workflow_run.conclusion == 'failure'
      || github.event.workflow_run.conclusion == 'timed_out'
      || (github.event.workflow_run.conclusion == 'success'
      && (github.event.workflow_run.event == 'pull_request'
      || github.event.workflow_run.head_branch != github.event.repository.default_branch))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # Only a later run of the same workflow on the same branch takes the place of one that waits.
    concurrency:
      group: curiam-diagnosis-${{ github.event.workflow_run.workflow_id }}-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
    permissions:
      actions: read # jobs and their logs
      contents: read # the code and the settings
      pull-requests: write # the comment
      checks: write # annotations
    steps:
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        env:
          # The key is for every pull request, so there is no deployment to put behind an environment.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
