"""Choose the items of a release and split them."""
