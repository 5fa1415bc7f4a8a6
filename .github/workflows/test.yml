name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Lint and test on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install actionlint
        run: |
          GOBIN="$RUNNER_TEMP/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, python: "3.14" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/dev.py test

  lowest:
    name: The lowest version of each dependency
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: |
          python -m pip install uv
          uv pip compile --resolution lowest-direct pyproject.toml --output-file "$RUNNER_TEMP/lowest.txt"
          uv venv --seed
          uv pip install --constraint "$RUNNER_TEMP/lowest.txt" --editable '.[dev]'
      - run: .venv/bin/python -m pytest -n auto

  keywords-only:
    name: Without onnxruntime, on ${{ matrix.image }}
    strategy:
      fail-fast: false
      matrix:
        image: ["python:3.13-alpine", "python:3.15-slim"]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install, save a memory and find it
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          docker run --rm --interactive --volume "$PWD:/source:ro" "$IMAGE" sh -e <<'SCRIPT'
          if command -v apk; then apk add git; else apt-get update && apt-get install -y git; fi < /dev/null
          pip install /source
          git init /project && cd /project && projmem init
          projmem add "Run migrations before the seed script" < /dev/null
          projmem search migration < /dev/null | grep "seed script"
          SCRIPT

  installed:
    name: A wheel and a git URL each run the guide
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: |
          python -m pip install build
          python -m build
          python scripts/try_install.py dist/*.whl
          python scripts/try_install.py "git+file://$PWD"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
