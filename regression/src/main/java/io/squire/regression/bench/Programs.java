package io.squire.regression.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Runs other programs to their end. */
final class Programs {
    private Programs() {}

    /** Gives the standard output, and throws unless the program succeeds. Its errors go to ours. */
    @CanIgnoreReturnValue
    static String run(String... command) throws IOException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new IOException(String.join(" ", command) + " ended with status " + status + "\n" + output);
            }
            return output;
        } finally {
            process.destroy();
        }
    }
}
