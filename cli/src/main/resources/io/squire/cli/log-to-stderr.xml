<included>
  <appender name="log" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>${LINE}</pattern>
    </encoder>
  </appender>
</included>
