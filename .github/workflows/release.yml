name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - name: Build, try and pack
        shell: bash
        run: |
          folder=warpwave-$GITHUB_REF_NAME-$TARGET
          cargo install --locked --profile dist --path . --target "$TARGET" --root "$folder" --no-track
          warpwave=$folder/bin/warpwave
          [ "$("$warpwave" --version)" = "warpwave ${GITHUB_REF_NAME#v}" ]
          "$warpwave" check --policy examples/warpwave.yaml
          "$warpwave" man -o "$folder/share/man/man1"
          mkdir -p "$folder/share/completions" dist
          for shell in bash zsh fish powershell; do
            "$warpwave" completions "$shell" >"$folder/share/completions/warpwave.$shell"
          done
          cp -r README.md LICENSE-* reports/LICENSE-DEJAVU docs examples "$folder"
          tar -czf "dist/$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
  wheel:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          args: --out dist
          manylinux: "2_28"
      - name: Try
        shell: bash
        run: |
          pip install dist/*.whl
          warpwave check --policy examples/warpwave.yaml
          python -c 'import warpwave; assert warpwave.analyze("examples")'
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: dist
  publish:
    needs: [build, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz *.whl SHA256SUMS
