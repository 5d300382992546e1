name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  pocl:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git pipx
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: PIPX_BIN_DIR=/usr/local/bin pipx install ruff
      - run: .ci/run

  cuda:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:12.6.3-devel-ubuntu24.04
    steps:
      - uses: actions/checkout@v4
      - run: tools/test -DFERRY_CUDA=ON
