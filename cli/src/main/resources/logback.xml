<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <logger name="io.squire" level="${SQUIRE_LOG_LEVEL:-INFO}"/>
  <!-- The client commands report the driver's errors themselves. -->
  <logger name="org.mariadb.jdbc" level="OFF"/>

  <!-- Ratis, Arrow and Netty narrate their routine at INFO. -->
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
