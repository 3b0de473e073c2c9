package io.squire.be.query;

import io.squire.be.engine.Engine;
import io.squire.be.lance.Datasets;
import io.squire.be.resident.Residents;
import io.squire.be.storage.Storage;
import io.squire.thrift.TLocation;
import java.util.function.Function;

/** What queries run on. */
public record Sources(Datasets datasets, Residents residents, Engine engine, Function<TLocation, Storage> storages) {}
