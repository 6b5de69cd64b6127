package com.demo.spi.impl;

import com.demo.spi.BootSpi;

/** The provider that the walkthrough loads, executes and unloads. */
public class BootSpiImplA implements BootSpi {
    @Override
    public void load() {
        System.out.println("BootSpiImplAAA load");
    }
}
