package io.squire.regression.stub;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.thrift.BackendService;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** One call that has reached a {@link StubBackend}. */
public final class Exchange {
    private final Method method;
    private final Object[] arguments;
    private final BackendService.Iface real;
    private double delivered = 1;

    Exchange(Method method, Object[] arguments, BackendService.Iface real) {
        this.method = method;
        this.arguments = arguments;
        this.real = real;
    }

    public <T> T request(Class<T> type) {
        return type.cast(arguments[0]);
    }

    /** Lets the real backend do the work. */
    @CanIgnoreReturnValue
    public @Nullable Object forward() throws TException {
        try {
            return method.invoke(real, arguments);
        } catch (InvocationTargetException | IllegalAccessException e) {
            throw new TException(e);
        }
    }

    /** Sends only this share of the answer's bytes, and then closes the connection. */
    public void cutAnswerAt(double share) {
        delivered = share;
    }

    double delivered() {
        return delivered;
    }
}
