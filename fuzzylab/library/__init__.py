"""The functions of `fl` that take names and plain values, over the layers that take positions."""
