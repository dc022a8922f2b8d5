# Both servers for trying Antelog on one machine. They listen on loopback only. See docs/stores.md.
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: antelog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-antelog}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "antelog"]
      interval: 1s
      retries: 60

  kurrentdb:
    image: docker.kurrent.io/kurrent-latest/kurrentdb:25.1
    environment:
      # No TLS and no logins.
      KURRENTDB_INSECURE: "true"
    ports: ["127.0.0.1:2113:2113"]
    volumes: ["kurrentdb:/var/lib/kurrentdb"]

volumes:
  postgres:
  kurrentdb:
