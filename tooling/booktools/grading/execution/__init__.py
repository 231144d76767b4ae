"""Run a notebook and its checks in a sandbox, within limits."""
