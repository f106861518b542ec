"""Make a harness's usual command run only some scenarios. Each module has `select(call)`."""
