package io.squire.fe.state;

/** One privilege on one scope. */
public record Grant(Privilege privilege, Scope scope) {}
