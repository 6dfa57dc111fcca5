name: curiam
description: A panel of model reviewers that cross-examines its own findings and posts only those that hold up
branding:
  icon: users
  color: purple
# Only the token has a default here: any other would hide the CURIAM_* variable of the same name.
inputs:
  github-token:
    description: Token for every GitHub call
    default: ${{ github.token }}
  model:
    description: "`provider/name`, or `none` for the gates alone. By default, a good model of the provider whose key variable is set"
  api-key:
    description: The model's key, in place of its provider's usual variable. Needs `model`
  base-url:
    description: The address of the model's API. By default, the provider's
  level:
    description: "`light`, `balanced` or `thorough`. By default, the one in the settings, or else `balanced`"
  command:
    description: A command line without `curiam`, such as `review --reviewers security`. By default, the event chooses
  pr:
    description: The pull request. By default, the event's
  run-id:
    description: The workflow run to diagnose. By default, the event's
  fail-on:
    description: "`block` (the default), `hold`, or `never` for a trial that blocks no one"
  publish:
    description: "`auto` (the default), or `manual` to write the report and the step summary and post nothing"
  max-cost:
    description: US dollars for one run, enforced before each request. By default, 3
  timeout:
    description: Seconds to wait for one answer. By default, 300
  ca-file:
    description: A file of PEM certificates to trust besides the usual ones
outputs:
  status:
    description: "`complete`, `partial`, `failed` or `skipped`"
  verdict:
    description: "`ship`, `hold` or `block`; empty when the run failed or was skipped"
  findings:
    description: The number of findings that stand
  cost:
    description: US dollars spent on models; empty if the price of one is unknown
  report:
    description: The path of the JSON report, relative to the workspace
runs:
  using: docker
  image: Dockerfile
