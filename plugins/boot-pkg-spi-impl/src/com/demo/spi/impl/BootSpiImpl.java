package com.demo.spi.impl;

import com.demo.spi.BootSpi;

/** The provider that the walkthrough puts on the host's class path, where every plugin sees it. */
public class BootSpiImpl implements BootSpi {
    @Override
    public void load() {
        System.out.println("BootSpiImpl");
    }
}
