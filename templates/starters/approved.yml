# Reviews each pull request, and posts nothing until a person has read the step summary and approved.
# Give the environment `curiam` required reviewers: without them, GitHub does not wait.
name: curiam
on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, edited, labeled]
permissions: {}
jobs:
  review:
    name: review
    # Other edits and labels call for no review, and must not cancel one.
    if: >-
      (github.event.action != 'edited' || github.event.changes.base)
      && (github.event.action != 'labeled' || github.event.label.name == 'ai-review')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: curiam-review-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read # the code and the settings
      issues: read # those that the description names
      pull-requests: read # the description and earlier results
    outputs:
      status: ${{ steps.curiam.outputs.status }}
    steps:
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        id: curiam
        with:
          publish: manual
          fail-on: never # the verdict takes effect when it is published
        env:
          # The key is for every pull request, so there is no deployment to put behind an environment.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
      - if: steps.curiam.outputs.status != 'skipped'
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: curiam-report
          path: ${{ steps.curiam.outputs.report }}
          if-no-files-found: error
          overwrite: true
          retention-days: 30 # as long as GitHub waits for an approval

  publish:
    name: publish
    needs: review
    if: needs.review.outputs.status != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: curiam
    # A newer report takes the place of one that still waits for approval.
    concurrency:
      group: curiam-publish-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read # the diff that comments are anchored in
      pull-requests: write # the review and the summary
      checks: write # annotations
      statuses: write # curiam/verdict
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: curiam-report
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        with:
          command: publish curiam-report.json
