rules:
  # `./` is meant: curiam.yml runs the base that it checked out, and actionlint rejects `$/`.
  self-repository:
    disable: true
  # A model's key is for every pull request, so there is no deployment to put behind an environment.
  secrets-outside-env:
    disable: true
