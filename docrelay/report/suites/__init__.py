"""Reports of suites. They read only rows and manifests, so they serve every suite alike."""
