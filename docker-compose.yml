services:
  deciban:
    build: .
    image: deciban:latest
    ports:
      - "127.0.0.1:8000:8000"
    read_only: true
    tmpfs:
      - /tmp:size=16m
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # The service keeps itself under 1.5 GiB.
    mem_limit: 2g
    pids_limit: 256
    restart: unless-stopped
    # The drain, then the longest that a request may wait and run.
    stop_grace_period: 75s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')
      interval: 10s
      timeout: 3s
      start_period: 30s
