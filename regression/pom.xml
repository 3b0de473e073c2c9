<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.squire</groupId>
    <artifactId>squire</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>squire-regression</artifactId>
  <description>SQL suites, stub backends, fault tests, the simulation and benchmarks.</description>

  <properties>
    <!-- Much of a test is waiting for processes. -->
    <forkCount>2</forkCount>
    <without.lancedb>lancedb</without.lancedb>
    <without.clients>clients</without.clients>
    <excludedGroups>${without.lancedb},${without.clients}</excludedGroups>
    <performance.cache>target/performance-cache</performance.cache>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.squire</groupId>
      <artifactId>squire-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.apache.maven.plugins</groupId>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <excludes>
                <exclude>**/FmaLoop.java</exclude>
              </excludes>
            </configuration>
          </execution>
          <!-- Apart, for the same reason as the backend's SimdKernel. -->
          <execution>
            <id>simd-compile</id>
            <phase>compile</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/FmaLoop.java</include>
              </includes>
              <proc>none</proc>
              <compilerArgs combine.self="override">
                <arg>--add-modules=jdk.incubator.vector</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>-XDaddTypeAnnotationsToSymbol=true</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>${simd.checks}</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Dbench=ARGS runs JMH with these arguments. -->
    <profile>
      <id>bench</id>
      <activation>
        <property>
          <name>bench</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <commandlineArgs>${test.jvm} -classpath %classpath org.openjdk.jmh.Main -foe true ${bench}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- -Dperformance=CASES measures vector builds, and writes target/performance. -->
    <profile>
      <id>performance</id>
      <activation>
        <property>
          <name>performance</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>performance</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <commandlineArgs>${test.jvm} "-Dsquire.performance.cache=${performance.cache}" -classpath %classpath io.squire.regression.bench.Performance ${performance}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- -Dsearch=full measures searches and a streamed result, and prints the tables of docs/search.md. -->
    <profile>
      <id>search</id>
      <activation>
        <property>
          <name>search</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>search</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <commandlineArgs>${test.jvm} -classpath %classpath io.squire.regression.search.SearchBenchmark ${search}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Adds the tests in which LanceDB reads Squire's indexes. Run lancedb/install first. -->
    <profile>
      <id>lancedb</id>
      <properties>
        <without.lancedb>nothing</without.lancedb>
      </properties>
    </profile>
    <!-- Adds the tour with clients in other languages. Run clients/install first. -->
    <profile>
      <id>clients</id>
      <properties>
        <without.clients>nothing</without.clients>
      </properties>
    </profile>
    <!-- A long fault run reports as it goes. -->
    <profile>
      <id>faults</id>
      <activation>
        <property>
          <name>squire.faults</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.apache.maven.plugins</groupId>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <argLine>${test.jvm} -XX:TieredStopAtLevel=1</argLine>
              <redirectTestOutputToFile>false</redirectTestOutputToFile>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
