package io.squire.fe.state;

import io.squire.fe.mysql.MysqlServer;

/** What the rule of layers must find. */
public record PlantedImport(MysqlServer server) {}
