ARG GO_IMAGE=docker.io/library/golang:1.26-bookworm
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${GO_IMAGE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
WORKDIR /src
COPY packaging/onnxruntime packaging/
RUN packaging/onnxruntime "linux/$(go env GOARCH)" /out/usr/lib/indexd
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
ENV CGO_ENABLED=0
RUN go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/usr/bin/ ./cmd/indexd \
    && install -D -m 644 LICENSE /out/usr/share/doc/indexd/copyright \
    && packaging/licences >/out/usr/share/doc/indexd/go-licences.txt

FROM ${BASE_IMAGE}
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin indexd \
    && install -d -m 700 -o indexd -g indexd /data /data/models \
    && mkdir /archive
COPY --from=build /out/ /
USER 10001:10001
# `indexd password` prints the generated password for the login.
ENV INDEXD_DATA=/data INDEXD_LISTEN=0.0.0.0:7433
VOLUME /data
EXPOSE 7433
ENTRYPOINT ["indexd"]
CMD ["serve", "/archive"]
