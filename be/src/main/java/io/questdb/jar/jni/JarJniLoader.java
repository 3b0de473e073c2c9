package io.questdb.jar.jni;

import io.squire.be.lance.NativeLibrary;

/** Stands in for the loader that Lance calls, which would unpack the native library anew at every start. */
public interface JarJniLoader {
    static <T> void loadLib(Class<T> owner, String directory, String name) {
        NativeLibrary.load(owner, directory, name);
    }
}
