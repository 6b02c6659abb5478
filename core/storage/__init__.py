"""Files on this machine or on S3."""
