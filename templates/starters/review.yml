name: curiam
on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, edited, labeled]
permissions: {}
jobs:
  review:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
      checks: write
      statuses: write
    steps:
      - uses: OWNER/curiam@v1
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
