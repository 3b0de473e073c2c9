<configuration>
  <property name="LINE" value="%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level [%thread] %logger{0}: %msg%n"/>
  <!-- -Dsquire.log.to=file writes and rotates the file that -Dsquire.log.file names. -->
  <include resource="io/squire/cli/log-to-${squire.log.to:-stderr}.xml"/>

  <logger name="io.squire" level="${SQUIRE_LOG_LEVEL:-INFO}"/>
  <!-- It logs every expected 404, and may quote a token. -->
  <logger name="com.azure" level="OFF"/>
  <!-- The client commands report the driver's errors themselves. -->
  <logger name="org.mariadb.jdbc" level="OFF"/>

  <!-- Ratis, Arrow and Netty narrate their routine at INFO. -->
  <root level="WARN">
    <appender-ref ref="log"/>
  </root>
</configuration>
