package io.squire.be.text;

import com.ibm.icu.text.UnicodeSet;

/** The scripts in which no space marks where a word ends. */
public final class Scripts {
    private static final String HAN_AND_KANA = "[[[:scx=Han:][:scx=Hiragana:][:scx=Katakana:]]&[:Alphabetic:]]";

    /** Thai, Lao, Khmer, Burmese and their kin. ICU finds their words. */
    static final UnicodeSet SOUTHEAST_ASIAN = new UnicodeSet("[:Line_Break=Complex_Context:]").freeze();

    /** Chinese, Japanese and Korean. Their letters are taken singly and in pairs, which needs no dictionary. */
    static final UnicodeSet CJK = new UnicodeSet("[" + HAN_AND_KANA + "[[:Hangul:]&[:Alphabetic:]]]").freeze();

    private static final UnicodeSet CUT_BY_DICTIONARY =
            new UnicodeSet(HAN_AND_KANA).addAll(SOUTHEAST_ASIAN).freeze();

    private Scripts() {}

    public static boolean hasUnspaced(String text) {
        return CJK.containsSome(text) || SOUTHEAST_ASIAN.containsSome(text);
    }

    /** Whether Unicode's rules leave its word boundaries to a dictionary, so that libraries disagree on them. */
    public static boolean needsDictionary(String text) {
        return CUT_BY_DICTIONARY.containsSome(text);
    }
}
