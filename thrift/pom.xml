<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.squire</groupId>
    <artifactId>squire</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>squire-thrift</artifactId>
  <description>The RPC interface between frontend and backend.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.thrift</groupId>
      <artifactId>libthrift</artifactId>
    </dependency>
  </dependencies>

  <properties>
    <thrift.platform>linux-x86_64</thrift.platform>
    <thrift.out>${project.build.directory}/generated-sources/thrift</thrift.out>
    <!-- javac cannot exempt the generated code, which draws these warnings. -->
    <javac.lint>-Xlint:all,-processing,-classfile,-path,-serial,-try,-cast,-rawtypes,-unchecked</javac.lint>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.apache.maven.plugins</groupId>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>thrift-compiler</id>
            <phase>initialize</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.iotdb.tools</groupId>
                  <artifactId>iotdb-tools-thrift</artifactId>
                  <version>0.23.0.0</version>
                  <classifier>${thrift.platform}</classifier>
                  <type>zip</type>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/thrift</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>thrift-sources</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.build.directory}/thrift/bin/thrift</executable>
              <!-- The plugin creates this directory; the compiler would not. -->
              <workingDirectory>${thrift.out}</workingDirectory>
              <arguments>
                <argument>-r</argument>
                <argument>--gen</argument>
                <argument>java:generated_annotations=suppress,private_members</argument>
                <argument>-out</argument>
                <argument>${thrift.out}</argument>
                <argument>${project.basedir}/src/main/thrift/BackendService.thrift</argument>
              </arguments>
              <sourceRoot>${thrift.out}</sourceRoot>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>linux-aarch64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <thrift.platform>linux-aarch64</thrift.platform>
      </properties>
    </profile>
    <profile>
      <id>mac-aarch64</id>
      <activation>
        <os>
          <name>mac os x</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <thrift.platform>mac-aarch64</thrift.platform>
      </properties>
    </profile>
  </profiles>
</project>
