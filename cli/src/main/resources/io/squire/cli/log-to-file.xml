<included>
  <appender name="log" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>${squire.log.file}</file>
    <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
      <fileNamePattern>${squire.log.file}.%i</fileNamePattern>
      <maxIndex>10</maxIndex>
    </rollingPolicy>
    <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
      <maxFileSize>${squire.log.size:-100MB}</maxFileSize>
    </triggeringPolicy>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>${LINE}</pattern>
    </encoder>
  </appender>
</included>
