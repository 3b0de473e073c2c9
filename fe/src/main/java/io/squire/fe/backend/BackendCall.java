package io.squire.fe.backend;

import io.squire.thrift.BackendService;
import org.apache.thrift.TException;

/** One RPC. */
@FunctionalInterface
public interface BackendCall<T> {
    T on(BackendService.Iface backend) throws TException;
}
