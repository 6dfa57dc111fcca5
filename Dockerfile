# Any Debian image with Rust, a C compiler, make, perl and CA certificates will do.
ARG BUILDER=docker.io/library/rust:1.95-bookworm

FROM ${BUILDER} AS build
# For an image that is passed on. It needs a builder whose Rust came with its licence texts, as rustup's does.
ARG NOTICES=false
WORKDIR /src
COPY . .
# Naming the target keeps the static flag away from build scripts and macros.
RUN target="$(rustc --print host-tuple)" \
    && RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --bin curiam --target "$target" \
    && install -D "target/$target/release/curiam" /image/curiam \
    && install -m 644 LICENSE /image/LICENSE \
    && mkdir /image/third-party \
    && if [ "$NOTICES" = true ]; then .github/notices /image/third-party; fi \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
    && install -d -m 1777 /image/tmp

# No shell: one would drop variables such as INPUT_GITHUB-TOKEN. No USER: the runner's mounts need root.
FROM scratch
COPY --from=build /image /
ENTRYPOINT ["/curiam"]
