# Build from the top of the checkout: docker build -f regression/docker/Dockerfile -t squire .
ARG JDK_IMAGE=eclipse-temurin:17-jdk
ARG JRE_IMAGE=eclipse-temurin:17-jre

# Also the image of the regression runner.
FROM ${JDK_IMAGE} AS build
# The same user as the backends, which write into the folders that the suites make.
RUN useradd --uid 10001 --create-home squire && install -d -o squire /src /opt/squire /warehouse
USER squire
WORKDIR /src
COPY --chown=squire . .
RUN ./mvnw --batch-mode --no-transfer-progress -Dquick -DskipTests -Ppackage package \
    && tar -xzf target/squire-*.tar.gz -C /opt/squire --strip-components=1

FROM ${JRE_IMAGE}
RUN useradd --uid 10001 --create-home squire && install -d -o squire /data /warehouse
COPY --from=build /opt/squire /opt/squire
COPY regression/docker/entrypoint.sh /opt/squire/bin/
USER squire
WORKDIR /data
EXPOSE 8030 9010 9030 9060
ENTRYPOINT ["/opt/squire/bin/entrypoint.sh"]
