"""One world: building it, saving it, restoring it and reloading it."""
