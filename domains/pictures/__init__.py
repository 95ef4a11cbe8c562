"""The pictures of the built-in domains. A domain names its own in `drawing`, and no parser imports one."""
