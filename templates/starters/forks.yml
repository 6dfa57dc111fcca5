# Reviews pull requests from forks, whose own runs get no secrets and cannot post.
# A stranger's fork waits for the `ai-review` label, unless the settings have `review_forks`.
name: curiam forks
# Nothing is checked out: curiam reads the fork's code as data, and its settings from the default branch.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [CI]
    types: [completed]
permissions: {}
jobs:
  review:
    name: review
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && github.event.workflow_run.conclusion != 'skipped'
      && github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Several workflows end for one push, so the later ones wait and do not cancel a review that is paid for.
    concurrency:
      group: curiam-fork-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
    permissions:
      contents: read # the code and the settings
      issues: read # those that the description names
      pull-requests: write # the review and the summary
      checks: write # annotations
      statuses: write # curiam/verdict
    steps:
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        with:
          command: review
        env:
          # The key is for every pull request, so there is no deployment to put behind an environment.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
