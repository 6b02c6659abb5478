"""Turn scored traces into data to train on."""
