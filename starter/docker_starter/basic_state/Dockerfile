# syntax=docker/dockerfile:1.9
# Images for the Marlow County newspaper archive: page recognition and the public reading room.
# Build one with: docker buildx build --target ocr .

ARG DEBIAN_RELEASE=bookworm
ARG PYTHON_VERSION=3.12
ARG RUST_VERSION=1.81

# The deskewer is the only compiled part. It is cross-built, because the branch libraries have ARM machines.
FROM --platform=$BUILDPLATFORM rust:${RUST_VERSION}-${DEBIAN_RELEASE} AS deskew
ARG TARGETARCH
ENV CARGO_TERM_COLOR=never
WORKDIR /build/deskew
RUN apt-get update && \
    apt-get install -y --no-install-recommends gcc-aarch64-linux-gnu libc6-dev-arm64-cross && \
    rustup target add aarch64-unknown-linux-gnu x86_64-unknown-linux-gnu
COPY deskew/Cargo.toml deskew/Cargo.lock ./
COPY deskew/src ./src
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    triple="$(echo "$TARGETARCH" | sed 's/arm64/aarch64/; s/amd64/x86_64/')-unknown-linux-gnu" && \
    cargo build --release --locked --target "$triple" && \
    install -D "target/$triple/release/deskew" /out/deskew

# Recognition models. The blackletter one is needed for the German weekly, 1871 to 1917.
FROM alpine:3.20 AS models
ARG MODEL_SET=2024.11
WORKDIR /models
ADD --chmod=644 https://files.marlow-archive.example/ocr/${MODEL_SET}/models.tar.zst /tmp/models.tar.zst
COPY ocr/models.sha256 /tmp/
RUN apk add --no-cache tar zstd && \
    tar --zstd -xf /tmp/models.tar.zst && \
    sha256sum -c /tmp/models.sha256

FROM node:22-alpine AS viewer
ENV NODE_OPTIONS=--max-old-space-size=1536
WORKDIR /build/viewer
COPY viewer/package.json viewer/package-lock.json ./
RUN --mount=type=cache,target=/root/.npm npm ci --ignore-scripts
COPY viewer/ ./
# The public terminals still run an old browser, hence the legacy bundle.
RUN npm run build -- --legacy && \
    find dist -name '*.map' -delete

FROM python:${PYTHON_VERSION}-slim-${DEBIAN_RELEASE} AS runtime
LABEL org.opencontainers.image.vendor="Marlow County Archive"
LABEL org.opencontainers.image.authors="Odile Ferrant <digital@marlow-archive.example>"
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ENV LANG=C.UTF-8
ENV TZ=America/Chicago
ENV PYTHONUNBUFFERED=1
ENV PATH="/opt/morgue/venv/bin:$PATH"
# The id must match the owner of the scans on the storage server.
RUN groupadd --gid 2140 morgue && \
    useradd --uid 2140 --gid morgue --home-dir /opt/morgue --create-home morgue
RUN apt-get update && \
    apt-get install -y --no-install-recommends \
        curl \
        libopenjp2-7 \
        libpq5 \
        libvips42 \
        tini && \
    rm -rf /var/lib/apt/lists/*
WORKDIR /opt/morgue
COPY requirements/common.txt requirements/
RUN --mount=type=secret,id=pip_conf,target=/etc/pip.conf \
    python -m venv venv && \
    pip install --no-cache-dir --require-hashes -r requirements/common.txt
COPY --chown=morgue:morgue morgue/ ./morgue/

FROM runtime AS ocr
LABEL org.opencontainers.image.title="Page recognition worker"
RUN apt-get update && \
    apt-get install -y --no-install-recommends tesseract-ocr unpaper qpdf && \
    rm -rf /var/lib/apt/lists/*
COPY --from=deskew /out/deskew /usr/local/bin/deskew
COPY --from=models /models /opt/morgue/tessdata
COPY <<EOF /opt/morgue/tessdata/configs/newsprint
tessedit_pageseg_mode 1
textord_min_linesize 1.25
preserve_interword_spaces 1
tessedit_create_alto 1
EOF
ENV TESSDATA_PREFIX=/opt/morgue/tessdata
# One thread a page is faster than four threads on one page. Measured on the 1923 reels.
ENV OMP_THREAD_LIMIT=1
ENV MORGUE_LANGUAGES=eng+deu_latf
ENV MORGUE_MIN_CONFIDENCE=0.62
ENV MORGUE_PAGE_TIMEOUT_SECONDS=420
ENV MORGUE_SCRATCH_BYTES=6442450944
# Fail the build, not the night shift, if a model is missing.
RUN tesseract --list-langs | grep -qx deu_latf
VOLUME ["/scans", "/scratch"]
USER morgue
# An interrupt lets the worker finish its page.
STOPSIGNAL SIGINT
HEALTHCHECK --interval=5m --timeout=20s --start-period=90s CMD ["python", "-m", "morgue.heartbeat", "--max-age", "900"]
ENTRYPOINT ["tini", "--", "python", "-m", "morgue.worker"]
CMD ["--queue", "microfilm", "--queue", "bound-volumes"]

FROM runtime AS reading-room
LABEL org.opencontainers.image.title="Public search and page viewer"
ARG REVISION=unknown
LABEL org.opencontainers.image.revision=$REVISION
COPY requirements/web.txt requirements/
RUN pip install --no-cache-dir --require-hashes -r requirements/web.txt
COPY --from=viewer --chown=morgue:morgue /build/viewer/dist /opt/morgue/static
COPY --chmod=755 deploy/wait-for-index.sh /usr/local/bin/wait-for-index
RUN install -d -o morgue -g morgue /var/cache/tiles && \
    python -m morgue.web.compile_templates
# Editions younger than this may be read only inside the building, by agreement with the publisher.
ENV MORGUE_EMBARGO_YEARS=25
ENV MORGUE_TILE_CACHE_BYTES=805306368
ENV MORGUE_UPLOAD_LIMIT_BYTES=26214400
ENV MORGUE_IDLE_SECONDS=2700
ENV MORGUE_BANNER="Text is machine-read and may contain errors"
VOLUME /var/cache/tiles
# The second port serves metrics, and must stay off the public network.
EXPOSE 8600 9464
USER morgue:morgue
HEALTHCHECK --interval=45s --timeout=5s --retries=4 \
    CMD curl -fsS http://localhost:8600/healthz || exit 1
ENTRYPOINT ["tini", "--", "wait-for-index"]
CMD ["gunicorn", "morgue.web:app", "--bind", "0.0.0.0:8600", "--workers", "3", "--timeout", "75"]

# Makes the yearly deposit for the state library, which accepts only bagged PDF/A.
FROM runtime AS deposit
COPY deposit/profile.json deposit/sRGB.icc /etc/morgue/
ENV MORGUE_BAG_LIMIT_BYTES=2147483648
USER morgue
ENTRYPOINT ["python", "-m", "morgue.deposit", "--profile", "/etc/morgue/profile.json"]

# Run by the nightly job only. Twelve known pages must come out within 2% of their checked text.
FROM ocr AS regression
USER root
COPY requirements/test.txt requirements/
RUN pip install --no-cache-dir -r requirements/test.txt
COPY tests/ ./tests/
USER morgue
RUN --network=none pytest -q tests/golden_pages --max-error-rate 0.02 -p no:cacheprovider
