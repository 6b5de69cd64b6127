package shop;

public interface Catalogue {
    int priceOf(String item);

    int lookups();
}
