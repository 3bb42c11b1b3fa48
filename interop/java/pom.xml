<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars of AWS's serializer, which `mvn dependency:copy-dependencies` gathers. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>stempel.interop</groupId>
  <artifactId>glue</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>software.amazon.glue</groupId>
      <artifactId>schema-registry-serde</artifactId>
      <version>1.1.25</version>
      <!-- These are never loaded, and would slow the install down. -->
      <exclusions>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>apache-client</artifactId></exclusion>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>sts</artifactId></exclusion>
        <exclusion><groupId>com.amazonaws</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-scripting-compiler-embeddable</artifactId></exclusion>
        <exclusion><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-scripting-compiler-impl-embeddable</artifactId></exclusion>
        <exclusion><groupId>com.github.luben</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.xerial.snappy</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
