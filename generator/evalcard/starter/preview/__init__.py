"""How files would be read, for `evalcard preview` and `evalcard init`."""
