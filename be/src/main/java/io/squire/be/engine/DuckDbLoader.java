package io.squire.be.engine;

import com.google.common.base.Suppliers;
import io.squire.be.dataset.NativeLibrary;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loads DuckDB's driver so that it takes its native library from the user's cache. Left to itself, the driver unpacks
 * 60 MB into the temporary directory at every start, and a killed backend leaves them there.
 */
final class DuckDbLoader extends URLClassLoader {
    private static final String PACKAGE = "org.duckdb.";
    private static final String PACKED = "libduckdb_java.so_";

    /** A native library belongs to one class loader of a process. A failed attempt is not remembered. */
    private static final Supplier<Driver> DRIVER = Suppliers.memoize(DuckDbLoader::load);

    private final Path library;

    private DuckDbLoader(URL jar, Path library) {
        super(new URL[] {jar}, DuckDbLoader.class.getClassLoader());
        this.library = library;
    }

    static Driver driver() {
        return DRIVER.get();
    }

    @Override
    public @Nullable URL getResource(String name) {
        // Without a packed library, the driver asks findLibrary.
        return name.startsWith(PACKED) ? null : super.getResource(name);
    }

    @Override
    protected String findLibrary(String name) {
        return library.toString();
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(PACKAGE)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded == null ? findClass(name) : loaded;
    }

    private static Driver load() {
        String platform = System.getProperty("os.name").startsWith("Mac")
                ? "osx_universal"
                : "linux_"
                        + System.getProperty("os.arch")
                                .replace("x86_64", "amd64")
                                .replace("aarch64", "arm64");
        URL packed = DuckDbLoader.class.getResource("/" + PACKED + platform);
        try {
            if (packed == null) {
                throw new IOException("there is no native library for " + platform);
            }
            Path library = NativeLibrary.unpack(packed, NativeLibrary.cacheDirectory());
            URL jar = ((JarURLConnection) packed.openConnection()).getJarFileURL();
            return new DuckDbLoader(jar, library)
                    .loadClass(PACKAGE + "DuckDBDriver")
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException | LinkageError e) {
            throw new BackendException(
                    TStatusCode.IO_ERROR,
                    "The SQL engine cannot be loaded (" + Failures.explain(e)
                            + "); free some space, or point XDG_CACHE_HOME at a writable directory");
        }
    }
}
