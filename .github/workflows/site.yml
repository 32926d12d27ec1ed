# Builds the website, tests every notebook in the browser's Python, and publishes if asked to.
name: site

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --quiet --upgrade --target .uv uv==0.14.0
      - run: .uv/bin/uv sync --group ci
      - name: Fetch Pyodide from its makers
        shell: bash
        run: |
          address=$(.venv/bin/python -c 'from course.teaching.site.pyodide import DOWNLOAD; print(DOWNLOAD)')
          curl -fsSL "$address" | tar xj -C "$RUNNER_TEMP"
          echo "COURSE_PYODIDE=$RUNNER_TEMP/pyodide" >> "$GITHUB_ENV"
      - run: .uv/bin/uv run --no-sync pytest -m ci --numprocesses=0 tests/teaching/site
        env:
          COURSE_NOTEBOOKS: "*"
      - name: Build the site, with the sets that are out
        env:
          SETS: ${{ vars.COURSE_SETS }}
        run: |
          read -ra sets <<< "$SETS"
          .uv/bin/uv run --no-sync course site build/site ${SETS:+--sets "${sets[@]}"}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site

  publish:
    needs: build
    if: github.ref == 'refs/heads/main' && vars.PUBLISH_SITE == 'true'
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
