# Sets curiam/verdict on the merge queue's commits. Where that status is required, the queue waits for it.
name: curiam merge queue
on:
  merge_group:
    types: [checks_requested]
permissions: {}
jobs:
  gate:
    name: gate
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # A group for each commit: every one in the queue needs its own verdict.
    concurrency:
      group: curiam-queue-${{ github.event.merge_group.head_sha }}
    permissions:
      contents: read # the code and the settings
      pull-requests: read # the verdicts of the queued pull requests
      checks: write # annotations
      statuses: write # curiam/verdict
    steps:
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        env:
          # The key is for every pull request, so there is no deployment to put behind an environment.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
