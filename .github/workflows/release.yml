# UNTESTED: this workflow has never run, and no package for macOS or Windows has ever been built.
# A tag such as v0.1.0 makes a draft release. Without the signing secrets, the packages are unsigned.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # Each builds for its own processor, because the native code is not cross-compiled.
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
        # A program may need a C library as new as the one that it was built on, so Linux builds in an older system.
        include:
          - os: ubuntu-24.04
            image: ubuntu:22.04
          - os: ubuntu-24.04-arm
            image: ubuntu:22.04
    runs-on: ${{ matrix.os }}
    container:
      # With no image, the job runs on the runner itself.
      image: ${{ matrix.image }}
      # The tests' routers need the privileges.
      options: --privileged --init
    defaults:
      run:
        shell: bash
    steps:
      - name: Install what the container lacks
        if: runner.os == 'Linux'
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends build-essential ca-certificates cmake curl git \
            iproute2 nftables xvfb xauth fonts-dejavu-core libgtk-3-0 libnss3 libasound2 libgbm1
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: dtolnay/rust-toolchain@stable
        if: runner.os == 'Linux'
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"

      - name: Build and test the Linux and npm packages
        if: runner.os == 'Linux'
        # newcomers.check.ts needs kubo, which the container does not have.
        run: KITH_NO_SKIPS=1 npm run test:packages -- desktop.check npm.check
      - name: Keep the npm package
        if: matrix.os == 'ubuntu-24.04'
        run: npm pack --pack-destination release

      - name: Build, and sign if there is a certificate
        if: runner.os != 'Linux'
        env:
          CSC_LINK: ${{ secrets[format('{0}_CERTIFICATE', runner.os)] }}
          CSC_KEY_PASSWORD: ${{ secrets[format('{0}_CERTIFICATE_PASSWORD', runner.os)] }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
        run: |
          # A missing secret is an empty text, which electron-builder would take for a path.
          [ -n "$CSC_LINK" ] || unset CSC_LINK CSC_KEY_PASSWORD
          npm run package

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            release/kith-*
            !release/*.blockmap
          if-no-files-found: error

  draft:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum kith-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes kith-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
