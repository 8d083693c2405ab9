name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

# Both jobs run on Debian, because tools/bazel takes HIP from its packages.
jobs:
  registry:
    name: Bazel ${{ matrix.bazel }}, with the registry's modules
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init # Bazel's server needs a parent that reaps it
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        bazel: [7.x, 8.x, 9.x]
    env:
      USE_BAZEL_VERSION: ${{ matrix.bazel }}
      AMDGPU_TARGETS_MODULES: registry
    steps:
      - run: apt-get update && apt-get install --yes g++ git npm python3-venv
      - run: npm install --global @bazel/bazelisk
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: bazel test //...
      - name: Test a module that depends on this one
        working-directory: tests/downstream
        run: |
          mkdir tools
          ln -s ../../../tools/bazel tools/bazel
          bazel test //...

  all:
    name: Linters, every GPU and the integration tests
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes g++ git npm python3-venv
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
