name: release

# A tag makes a draft release. A manual run only leaves the files as an artifact.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          # An old system, as a binary needs a glibc no older than the one that it was built on.
          - { os: ubuntu-latest, container: "buildpack-deps:jammy", target: x86_64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: ./.github/pob
        with:
          poe1: v2.65.0
          poe2: v0.20.0
      - run: cargo install --locked --path . --target ${{ matrix.target }} --root installed
      - name: Review a build of each game, without the checkout's Lua
        shell: bash
        run: |
          rm -r lua
          installed/bin/pathofbuilding-mcp --offline review samples/poe1.xml
          installed/bin/pathofbuilding-mcp --offline review samples/poe2.xml
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: installed/bin/
          if-no-files-found: error

  crate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - name: Check that the tag names the crate's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')"
      - run: cargo package --locked

  release:
    needs: [build, crate]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/download-artifact@v8
        with:
          path: binaries
          pattern: "*-*-*"
      - run: npm install --global @anthropic-ai/mcpb@2.1.2
      - run: .ci/package binaries dist
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
