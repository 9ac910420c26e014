name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian testing packages both GCC 16 and Clang 22.
    container: debian:testing
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The step parquet is absent, because it needs files outside the repository.
        steps:
          - test large x86 package bench interop examples spark docs wheel
          - avx512
          - lint
          - asan tsan
          - linking conan
          - windows macos arm
    env:
      CC: gcc-16
      CXX: g++-16
    steps:
      - name: Install the compiler
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends bzip2 ca-certificates curl g++ g++-16 git make
      - uses: actions/checkout@v6
      - name: Install CMake and micromamba
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: cmake
          create-args: cmake=4.4
      - name: Run the steps
        shell: bash -el {0}
        run: |
          git config --global --add safe.directory '*'
          .ci/run ${{ matrix.steps }}
