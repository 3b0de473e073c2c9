package io.squire.fe.session;

/** This frontend, as SHOW FRONTENDS lists it. */
public record FrontendInfo(String host, int queryPort, int httpPort, long startMs) {}
