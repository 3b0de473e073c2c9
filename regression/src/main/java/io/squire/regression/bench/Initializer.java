package io.squire.regression.bench;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Tells NullAway, which goes by this name, that JMH calls the method before any other. */
@Target(ElementType.METHOD)
@interface Initializer {}
