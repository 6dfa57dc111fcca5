# Carries out `/curiam ...` commands, and answers replies in curiam's threads.
name: curiam comments
# curiam checks the commenter's access before it acts, and executes nothing from the pull request.
on: # zizmor: ignore[dangerous-triggers]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
permissions: {}
jobs:
  answer:
    name: answer
    # Ordinary comments start no runner. A reply does, because its event does not say whose thread it is in.
    # A fork's thread gets no secrets and no write access, so there commands go in the conversation.
    if: >-
      github.event.comment.user.type != 'Bot'
      && (contains(github.event.comment.body, '/curiam') || github.event.comment.in_reply_to_id)
      && (github.event_name == 'issue_comment' || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # A group for each comment: in a shared one, a third command would cancel the second while it waits.
    concurrency:
      group: curiam-${{ github.event_name }}-${{ github.event.comment.id }}
    permissions:
      contents: write # commits and branches, resolving threads, and marking a draft ready
      pull-requests: write # answers and reviews
      issues: write # answers on an issue
      checks: write # annotations
      statuses: write # curiam/verdict
      actions: read # the logs of failed jobs
    steps:
      # Each release moves this tag. Put a commit's hash in its place to pin one.
      - uses: OWNER/curiam@v1 # zizmor: ignore[unpinned-uses]
        env:
          # The key is for every pull request, so there is no deployment to put behind an environment.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
