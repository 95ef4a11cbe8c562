services:
  index:
    image: postgres:16
    volumes: ["index:/var/lib/postgresql/data"]
  web:
    image: marlow/reading-room:stable
    ports: ["443:8600"]
    depends_on: [index]
volumes:
  index: {}
