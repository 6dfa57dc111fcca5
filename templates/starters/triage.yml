# Labels the open pull requests by size, risk and whose turn it is, and lists them by urgency.
name: curiam triage
on:
  schedule:
    - cron: "23 5 * * 1-5"
  workflow_dispatch:
permissions: {}
jobs:
  triage:
    name: triage
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: curiam-triage
    permissions:
      contents: read # the settings and CODEOWNERS
      pull-requests: write # labels
      issues: write # the digest in `digest_issue`
      checks: read # whether CI passes; `write` with `review_unreviewed`
      statuses: read # likewise
    steps:
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        with:
          command: triage
        # Only `review_unreviewed` needs a model:
        # env:
        #   ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
