name: curiam
on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, edited, labeled]
permissions: {}
jobs:
  review:
    # Other edits and labels must not take a waiting review's place in the group.
    if: >-
      (github.event.action != 'edited' || github.event.changes.base)
      && (github.event.action != 'labeled' || github.event.label.name == 'ai-review')
    concurrency: curiam-${{ github.event.number }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: { contents: read, issues: read, pull-requests: write, checks: write, statuses: write }
    steps:
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
