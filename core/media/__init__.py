"""Pictures and videos, opened safely."""
