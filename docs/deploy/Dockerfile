# From the root of a clone: docker build -f docs/deploy/Dockerfile -t sayso .
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/sayso \
    && /opt/sayso/bin/pip install --no-cache-dir -c /source/requirements.lock '/source[postgres,mcp]'

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/sayso --shell /usr/sbin/nologin sayso
COPY --from=build /opt/sayso /opt/sayso
ENV PATH=/opt/sayso/bin:$PATH SAYSO_CONFIG=/etc/sayso SAYSO_HOST=0.0.0.0 SAYSO_LOG_FORMAT=json
USER 10001
WORKDIR /var/lib/sayso
EXPOSE 3009
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 3009, timeout=10); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
# A SQLite file needs a volume that you name, or every paused run would go with the container.
ENTRYPOINT ["sh", "-c", "[ \"$1\" != serve ] || [ -n \"$SAYSO_DATABASE_URL\" ] || mountpoint -q . || { echo 'Runs would be lost with this container. Add -v sayso:/var/lib/sayso, or set SAYSO_DATABASE_URL.' >&2; exit 1; }; exec sayso \"$@\"", "sayso"]
CMD ["serve"]
