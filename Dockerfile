FROM rust:1.95-trixie AS build
WORKDIR /pramana
COPY . .
RUN cargo build --release --locked

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home pramana
COPY --from=build /pramana/target/release/pramana /usr/local/bin/
USER pramana
EXPOSE 8080
ENTRYPOINT ["pramana"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
