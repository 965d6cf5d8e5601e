name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      matrix:
        include:
          # The oldest Ubuntu, so that the command needs the oldest glibc.
          - { platform: linux-x64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-x64, runner: macos-latest, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-latest, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-latest, target: x86_64-pc-windows-msvc, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: trajc${{ matrix.ending }}
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - name: Build the command
        run: |
          rustup target add "$TARGET"
          cargo build --locked --release --target "$TARGET" --target-dir build
          mkdir dist
          cp LICENSE "build/$TARGET/release"
          tar -czf "dist/trajc-$PLATFORM.tar.gz" -C "build/$TARGET/release" "$PROGRAM" LICENSE
      - name: Try it
        if: matrix.platform != 'darwin-x64'
        run: |
          "build/$TARGET/release/$PROGRAM" test packs/*.traj
          "build/$TARGET/release/$PROGRAM" check -e 'called refund in 50% of runs' examples/refund/runs.jsonl
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --locked --release --manifest-path python/Cargo.toml --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.platform }}
          path: dist

  javascript:
    needs: native
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          path: native
          merge-multiple: true
      - run: playground/build
      - name: Pack
        run: |
          commands=()
          for archive in native/trajc-*-*.tar.gz; do
            folder=${archive%.tar.gz}
            mkdir "$folder" && tar -xzf "$archive" -C "$folder"
            commands+=("${folder#native/trajc-}=$(echo "$folder"/trajc*)")
          done
          node js/scripts/pack.js dist "${commands[@]}"
          tar -czf dist/playground.tar.gz -C playground/dist .
          (cd editors/vscode && npm ci && npm run package && cp trajc.vsix ../../dist)
      - uses: actions/upload-artifact@v4
        with:
          name: javascript
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: javascript
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME" --notes ""
        env:
          GH_TOKEN: ${{ github.token }}
