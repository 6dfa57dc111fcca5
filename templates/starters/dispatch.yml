# Reviews any pull request on request, from the Actions tab or with `gh workflow run`.
name: curiam dispatch
run-name: Review of pull request ${{ inputs.pr }}
on:
  workflow_dispatch:
    inputs:
      pr:
        description: The number of the pull request
        type: number
        required: true
permissions: {}
jobs:
  review:
    name: review
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: curiam-dispatch-${{ inputs.pr }}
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
          pr: ${{ inputs.pr }}
        env:
          # The key is for every pull request, so there is no deployment to put behind an environment.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
