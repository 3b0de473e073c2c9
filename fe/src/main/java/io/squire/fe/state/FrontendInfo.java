package io.squire.fe.state;

/** A running frontend, as SHOW FRONTENDS lists it. */
public record FrontendInfo(int queryPort, int httpPort, long startMs, String version) {}
