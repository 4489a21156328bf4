# Any Debian with Python 3.14 or later, pip and venv will do.
ARG BASE=python:3.14-slim-trixie

FROM ${BASE} AS build
ENV UV_PROJECT_ENVIRONMENT=/opt/tamiz UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.1
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-default-groups --extra nats --no-install-project
COPY . .
RUN /opt/uv/bin/uv sync --frozen --no-default-groups --extra nats --no-editable

FROM ${BASE}
RUN useradd --uid 10001 --no-log-init --create-home tamiz \
    && install -d -m 700 -o tamiz -g tamiz /data /models /secrets /var/cache/tamiz
COPY --from=build /opt/tamiz /opt/tamiz
ENV PATH=/opt/tamiz/bin:$PATH TAMIZ_DATA_DIR=/data NUMBA_CACHE_DIR=/var/cache/tamiz XDG_CACHE_HOME=/models
USER 10001
WORKDIR /data
# Compile the hot loops once, rather than in every new container.
RUN python -c "from app.runtime.jit_warm_up import warm_up; warm_up()"
VOLUME /data /models
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=90s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["tamiz"]
CMD ["serve", "--host", "0.0.0.0"]
