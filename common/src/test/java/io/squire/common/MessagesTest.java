package io.squire.common;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Utf8;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class MessagesTest {
    @Property(seed = "1", tries = 300)
    void anyTextBecomesShortValidAndFreeOfControlCharacters(@ForAll @StringLength(max = 1500) String text) {
        String clean = Messages.clean(text);

        assertThat(Utf8.encodedLength(clean)).isLessThanOrEqualTo(1024);
        assertThat(clean.chars()).noneMatch(Character::isISOControl);
        assertThat(Messages.clean(clean)).isEqualTo(clean);
    }

    @Test
    void theCutNeverSplitsACharacter() {
        assertThat(Messages.clean("a".repeat(1022) + "😀")).isEqualTo("a".repeat(1022));
        assertThat(Messages.clean("one\r\ntwo\u001b[0m")).isEqualTo("one  two [0m");
    }
}
