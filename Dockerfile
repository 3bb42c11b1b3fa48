FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/stempel-registry/stempel/internal/server.releaseVersion=$VERSION" \
      -o /out/stempel ./cmd/stempel \
    && mkdir /out/data

# It has the root certificates that OIDC and PostgreSQL need, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/stempel /usr/local/bin/stempel
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
# On this address the registry only starts with credentials: see docs/security.md.
ENV STEMPEL_LISTEN=0.0.0.0:8081
EXPOSE 8081
ENTRYPOINT ["/usr/local/bin/stempel"]
CMD ["serve"]
