"""Put a release on the Hugging Face Hub."""
