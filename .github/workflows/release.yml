# The tag release-X.Y.Z starts this. It makes the tags that users name, vX.Y.Z and v1, on a commit
# whose action.yml pulls the image.
name: Release
on:
  push:
    tags: ["release-*"]
permissions: {}
concurrency: release
defaults:
  run:
    shell: bash
jobs:
  plan:
    name: Plan
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      version: ${{ steps.names.outputs.version }}
      image: ${{ steps.names.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Name the version and the image
        id: names
        run: |
          version=$(python3 -c 'import tomllib; print(tomllib.load(open("Cargo.toml", "rb"))["package"]["version"])')
          if [[ $GITHUB_REF_NAME != "release-$version" ]]; then
            echo "::error::Cargo.toml has version $version, so the tag must be release-$version."
            exit 1
          fi
          if [[ ! $version =~ ^[01]\.[0-9]+\.[0-9]+$ ]]; then
            echo "::error::Every user of v1 gets this release, so it cannot be a pre-release or a later major version."
            exit 1
          fi
          if ! git merge-base --is-ancestor HEAD origin/main; then
            echo "::error::The tag is not on main."
            exit 1
          fi
          printf '%s\n' "version=$version" "image=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

  ci:
    name: CI
    needs: plan
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  build:
    name: Build for ${{ matrix.arch }}
    needs: [plan, ci]
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write # the image of one architecture
    env:
      TAG: ${{ needs.plan.outputs.image }}:${{ needs.plan.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build and start the image
        run: |
          .github/stamp "$GITHUB_REPOSITORY"
          docker build --tag "$TAG" --build-arg NOTICES=true \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm "$TAG" --version
      - name: Push it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$TAG"

  publish:
    name: Publish
    needs: [plan, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # the tags and the release
      packages: write # the image of both architectures
      id-token: write # signing the provenance
      attestations: write # storing it
    env:
      IMAGE: ${{ needs.plan.outputs.image }}
      VERSION: ${{ needs.plan.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Join the images
        id: image
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "$IMAGE:$VERSION"-{amd64,arm64}
          digest=$(docker buildx imagetools inspect "$IMAGE:$VERSION" --format '{{json .Manifest}}' | jq -er .digest)
          docker logout ghcr.io
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
      # Logged out, as a user's job is: v1 must not move to an image that is still private.
      - name: Pack each image's binary and notices
        run: |
          mkdir dist
          for arch in amd64 arm64; do
            container=$(docker create --platform "linux/$arch" "$IMAGE:$VERSION-$arch")
            mkdir "$RUNNER_TEMP/$arch"
            for file in curiam LICENSE third-party; do
              docker cp "$container:/$file" "$RUNNER_TEMP/$arch/"
            done
            tar -czf "dist/curiam-linux-$arch.tar.gz" -C "$RUNNER_TEMP/$arch" curiam LICENSE third-party
          done
          (cd dist && sha256sum -- *.tar.gz >SHA256SUMS)
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: dist/SHA256SUMS
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-name: ${{ env.IMAGE }}
          subject-digest: ${{ steps.image.outputs.digest }}
      - name: Tag a commit that pulls the image, and release it
        env:
          DIGEST: ${{ steps.image.outputs.digest }}
          GH_TOKEN: ${{ github.token }}
        run: |
          .github/stamp "$GITHUB_REPOSITORY" "$IMAGE@$DIGEST"
          # With a fixed date, a second attempt makes the same commit, and its push changes nothing.
          date=$(git log -1 --format=%cI)
          export GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --all --message "Release $VERSION"
          gh auth setup-git
          git push --atomic origin "HEAD:refs/tags/v$VERSION" +HEAD:refs/tags/v1
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:v1" "$IMAGE@$DIGEST"
          gh release create "v$VERSION" dist/* --verify-tag --generate-notes
