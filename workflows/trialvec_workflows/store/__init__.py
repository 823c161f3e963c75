"""The runs in a store: keeping, fetching and cleaning them."""
