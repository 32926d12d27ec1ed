# The README's commands install frozen versions. This shows what would break if they were thawed.
name: newest

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
          check-latest: true
      - name: Install with pip, which ignores the date that uv is held to
        run: |
          python -m pip install --upgrade pip
          python -m pip install --group dev --editable .
      - run: python -m pytest
