# Three frontends, two backends, an S3 server and the regression runner; see docs/testing.md.
name: squire

x-node: &node
  image: squire
  build:
    context: ../..
    dockerfile: regression/docker/Dockerfile
  restart: unless-stopped
  stop_grace_period: 30s

x-node-settings: &node-settings
  squire_bind_address: 0.0.0.0
  squire_cluster_secret_file: /run/secrets/cluster

x-frontend: &frontend
  <<: *node
  command: [fe]
  secrets: [cluster, root]
  healthcheck:
    test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8030 && printf 'GET /api/ready HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q ' 200 ' <&3"]
    interval: 5s
    start_period: 2m

x-frontend-settings: &frontend-settings
  <<: *node-settings
  squire_frontends: fe1:9010,fe2:9010,fe3:9010
  squire_backends: be1:9060,be2:9060
  squire_initial_root_password_file: /run/secrets/root

x-backend: &backend
  <<: *node
  command: [be]
  secrets: [cluster]
  environment: *node-settings
  volumes: [warehouse:/warehouse]

services:
  fe1:
    <<: *frontend
    environment: {<<: *frontend-settings, squire_advertised_host: fe1}
    ports: ["127.0.0.1:9030:9030"]
    volumes: [fe1:/data]
  fe2:
    <<: *frontend
    environment: {<<: *frontend-settings, squire_advertised_host: fe2}
    ports: ["127.0.0.1:9031:9030"]
    volumes: [fe2:/data]
  fe3:
    <<: *frontend
    environment: {<<: *frontend-settings, squire_advertised_host: fe3}
    ports: ["127.0.0.1:9032:9030"]
    volumes: [fe3:/data]
  be1: *backend
  be2: *backend

  s3:
    image: andrewgaul/s3proxy
    environment:
      S3PROXY_ENDPOINT: http://0.0.0.0:9000
      S3PROXY_AUTHORIZATION: aws-v2-or-v4
      S3PROXY_IDENTITY: squire
      S3PROXY_CREDENTIAL: ${SQUIRE_S3_KEY:?choose a secret key for the S3 server}
      JCLOUDS_PROVIDER: filesystem-nio2
    ports: ["127.0.0.1:9000:9000"]
    # A folder of the server is a bucket.
    volumes: [bucket:/data/lance]

  regression:
    profiles: [test]
    build:
      context: ../..
      dockerfile: regression/docker/Dockerfile
      target: build
    environment:
      MYSQL_PWD: ${SQUIRE_ROOT_PASSWORD:?choose a password for root}
    command:
      - ./mvnw
      - --batch-mode
      - -Dquick
      - -pl
      - regression
      - -am
      - test
      - -Dtest=SqlSuitesTest
      - -Dsquire.suite.address=fe1:9030
      - -Dsquire.suite.warehouse=/warehouse
    volumes: [warehouse:/warehouse]
    depends_on:
      fe1: {condition: service_healthy}
      fe2: {condition: service_healthy}
      fe3: {condition: service_healthy}
      be1: {condition: service_started}
      be2: {condition: service_started}

secrets:
  cluster: {environment: SQUIRE_SECRET}
  root: {environment: SQUIRE_ROOT_PASSWORD}

volumes:
  fe1:
  fe2:
  fe3:
  warehouse:
  bucket:
