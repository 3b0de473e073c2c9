package io.squire.fe.auth;

/** One privilege on one scope. */
public record Grant(Privilege privilege, Scope scope) {}
