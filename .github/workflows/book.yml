name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Allow the user namespaces that bubblewrap confines with
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Write this repository's address into the site, notebooks and PDF
        run: |
          sed -i "/^repository:/,/^$/ s|url:.*|url: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY|" _config.yml
          python run.py pdf
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/notebooks.zip
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      # With CI unset, tests that need bubblewrap, TeX or a browser may skip.
      # The Linux job runs them all.
      - run: env -u CI python run.py test -rs src tests

  # Apart from the rest, so that no code of the book's runs with the right to push.
  colab:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: linux
    runs-on: ubuntu-24.04
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - run: .github/push-notebooks notebooks.zip

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: linux
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
