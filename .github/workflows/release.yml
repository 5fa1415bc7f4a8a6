name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Publish the files that were tested
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version="${GITHUB_REF_NAME#v}"
          if [ ! -f "dist/git_projmem-$version-py3-none-any.whl" ]; then
            echo "::error::Set __version__ in projmem/__init__.py to $version, and tag again."
            exit 1
          fi
          awk -v version="$version" '/^## / { wanted = $2 == version; next } wanted' CHANGELOG.md > notes.md
          if [ ! -s notes.md ]; then
            echo "::error::CHANGELOG.md has no section for $version."
            exit 1
          fi
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "projmem $version" --notes-file notes.md
