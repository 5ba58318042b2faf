"""What the `chat` section may say."""
