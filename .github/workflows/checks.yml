name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --component clippy,rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
      - name: Install the software renderers
        run: tools/install-packages libgl1 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: pictures
          path: target/pictures
