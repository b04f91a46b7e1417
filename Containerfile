# The result has no shell, compiler or hwloc plugins. scripts/image makes the same without a container engine.
ARG BASE=debian:12
FROM ${BASE} AS build
WORKDIR /source
COPY scripts/packages/build.txt /
RUN apt-get update && xargs apt-get install -y --no-install-recommends </build.txt
COPY . .
RUN cmake -S . -B build -G Ninja -DNODELEDGER_TESTS=OFF && cmake --build build -j "$(nproc)" \
    && scripts/image-root build/nodeledger /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin
ENTRYPOINT ["/usr/bin/nodeledger"]
