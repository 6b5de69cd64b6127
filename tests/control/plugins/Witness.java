package plugins;

public final class Witness {
    public static final Object DATA = new long[1024];
}
