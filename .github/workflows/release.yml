name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  library:
    strategy:
      matrix:
        include:
          - { platform: linux, runner: ubuntu-24.04 }
          - { platform: windows, runner: ubuntu-24.04 }
          - { platform: macos, runner: macos-15 }
          - { platform: android, runner: ubuntu-24.04 }
          - { platform: android-x86-64, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.platform == 'linux'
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
