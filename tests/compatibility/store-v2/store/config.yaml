identity: A small shop.
