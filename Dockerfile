# The server, with its models inside, so that it needs no network. See docs/server.md.
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends g++
# Otherwise hnswlib is compiled for the builder's own processor, and may crash on another.
ENV HNSWLIB_NO_NATIVE=1
RUN python -m venv /opt/kg-memory/venv
COPY . /source
RUN /opt/kg-memory/venv/bin/pip install --no-cache-dir /source
RUN KG_MEMORY_CACHE_DIR=/opt/kg-memory/models /opt/kg-memory/venv/bin/kg-memory demo \
    && chmod -R a+rX /opt/kg-memory/models

FROM python:3.11-slim-bookworm
RUN useradd --uid 1000 --home-dir /data memory && install --directory --owner memory --mode 700 /data
COPY --from=build /opt/kg-memory /opt/kg-memory
# With Neo4j, snapshots of the search index go here. They are only a cache, so they need no volume.
RUN install --directory --owner memory --mode 700 /opt/kg-memory/models/index
ENV PATH=/opt/kg-memory/venv/bin:$PATH \
    KG_MEMORY_CACHE_DIR=/opt/kg-memory/models
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8765
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "from urllib.request import *; build_opener(ProxyHandler({})).open('http://127.0.0.1:8765/healthz')"]
CMD ["kg-memory", "serve", "--host", "0.0.0.0", "--no-open"]
