name: curiam
on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
permissions: {}
concurrency:
  group: curiam-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    name: Review
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      issues: read # those that the description names
      pull-requests: write # the review and the summary
      checks: write # the check run
      statuses: write # the verdict
    steps:
      # The reviewer is built from the base, so a change is not its own judge.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: ./
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
