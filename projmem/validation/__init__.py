"""Finding what is wrong with a store, wherever its files were read from."""
