name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: |
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, and Cargo.toml has version $version. Make them agree."
            exit 1
          fi

  checks:
    needs: version
    uses: ./.github/workflows/checks.yml

  library:
    needs: version
    strategy:
      matrix:
        platform: [linux, linux-arm64, windows, macos, web, android, android-x86-64]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - uses: mamba-org/setup-micromamba@v2
      - run: cargo xtask build --platform ${{ matrix.platform }}
      - run: cargo xtask test --suite windows
        if: matrix.platform == 'windows'
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.platform }}
          path: addons/throng/bin
          if-no-files-found: error

  package:
    needs: [checks, library]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: addons/throng/bin
      - name: Install the notice of MinGW's runtime
        run: tools/install-packages mingw-w64-common
      - run: cargo xtask package --prebuilt
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: target/package/throng-*.zip
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" target/package/throng-*.zip --draft --generate-notes
