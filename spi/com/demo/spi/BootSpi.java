package com.demo.spi;

/** boot-pkg's plugin interface. Name implementations in {@code META-INF/services/com.demo.spi.BootSpi}. */
public interface BootSpi {
    /** Runs on a new instance at each {@code /execute}. */
    void load();
}
