"""Times curiam, and any other reviewer, against the stand-ins. See docs/development.md."""
