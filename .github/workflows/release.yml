name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        # Linux builds in an older Debian, so that the binary needs no recent glibc.
        include:
          - { platform: linux-x64, os: ubuntu-24.04, container: "rust:1-bookworm" }
          - { platform: linux-arm64, os: ubuntu-24.04-arm, container: "rust:1-bookworm" }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-latest, suffix: .exe, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal
      - run: cargo +stable build --locked --release
        env:
          RUSTFLAGS: ${{ matrix.rustflags }}
      - name: The binary runs, and has the tag's version
        run: test "$(target/release/inkcheck --version)" = "inkcheck ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: target/release/inkcheck${{ matrix.suffix }}
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    env:
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
      HAS_CARGO_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          path: target/binaries
      - name: Pack an archive, an npm package and a VS Code extension for each platform
        run: bash .github/package.sh target/binaries target/dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/dist/*
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish to npm, the launcher after the packages that it needs
        if: env.HAS_NPM_TOKEN == 'true'
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "\${NPM_TOKEN}"
          for tarball in ./target/dist/inkcheck-cli-{darwin,linux,win32}-*.tgz ./target/dist/inkcheck-cli-[0-9]*.tgz; do
            npm publish "$tarball"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - name: Publish the crate
        if: env.HAS_CARGO_TOKEN == 'true'
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable publish --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
