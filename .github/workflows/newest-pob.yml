name: newest PoB

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  POB_MCP_REQUIRE_POB: 1

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # PoB's master is its newest release.
        branch: [master, dev]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@stable
      - uses: Swatinem/rust-cache@v2
      - uses: ./.github/pob
        with:
          poe1: ${{ matrix.branch }}
          poe2: ${{ matrix.branch }}
      - run: sudo apt-get update -q && sudo apt-get install -qy redis-server
      - name: Run the self-check, and fail if a fast path goes off
        run: cargo run --locked -- doctor --strict
      - if: ${{ !cancelled() }}
        run: cargo test --locked --no-fail-fast
