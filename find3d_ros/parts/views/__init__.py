"""Parts from pictures of the object: its keyframes, or renders of it."""
