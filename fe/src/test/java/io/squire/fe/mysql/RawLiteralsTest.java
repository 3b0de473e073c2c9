package io.squire.fe.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RawLiteralsTest {

    /** Each character stands for one byte, and ÿ is none of UTF-8. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            INSERT INTO t VALUES ('a$1','ÿ\\0\\'''')  | INSERT INTO t VALUES ('a$1', x'ff002727')
            UPDATE t SET b=_binary 'ÿ'                | UPDATE t SET b= x'ff'
            insert /* ' */ `'` "'" ('ÿ')              | insert /* ' */ `'` "'" ( x'ff')
            SELECT 'ÿ'                                | SELECT 'ÿ'
            INSERT INTO ÿ VALUES ('ÿ                  | INSERT INTO ÿ VALUES ('ÿ
            """)
    void onlyAWholeLiteralOfBytesChanges(String sent, String read) {
        assertThat(RawLiterals.spelledOut(Unpooled.copiedBuffer(sent, ISO_8859_1))
                        .toString(ISO_8859_1))
                .isEqualTo(read);
    }

    @Test
    void aLongLiteralOfEscapesNeedsNoDeepStack() {
        String sent = "INSERT 'ÿ" + "\\0".repeat(500_000) + "'";

        assertThat(RawLiterals.spelledOut(Unpooled.copiedBuffer(sent, ISO_8859_1))
                        .toString(ISO_8859_1))
                .isEqualTo("INSERT  x'ff" + "00".repeat(500_000) + "'");
    }
}
