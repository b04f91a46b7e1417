# The result holds one static binary. scripts/image makes the same without a container engine.
ARG BASE=debian:12
FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN bash -euo pipefail -c 'source scripts/common.sh; build_product' && scripts/image-root build /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin
ENTRYPOINT ["/usr/bin/nodeledger"]
