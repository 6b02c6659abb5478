"""What every layer uses: errors, limits, hashing, storage, media and pages."""
